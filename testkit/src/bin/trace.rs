//! Repairs standard input, and says how each search ended: why it committed, and what the winner
//! and the runner-up were charged for.

use std::io::Read;

use jmend::__private::Tuning;
use jmend::Options;

static TRACED: Tuning = Tuning { trace: Some(|trace| print!("{trace}")), ..Tuning::DEFAULT };

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    println!("{}", jmend::__private::tuned(Options::new(), &TRACED).repair(&input)?.json());
    Ok(())
}
