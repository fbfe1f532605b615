//! Repairs standard input, and says how each search ended: why it committed, and what the winner
//! and the runner-up were charged for. An argument names the file of a schema that steers it.

use std::io::Read;

use jmend::__private::Tuning;
use jmend::{Options, Schema};

static TRACED: Tuning = Tuning { trace: Some(|trace| print!("{trace}")), ..Tuning::DEFAULT };

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let mut options = jmend::__private::tuned(Options::new(), &TRACED);
    if let Some(path) = std::env::args_os().nth(1) {
        options = options.schema(Schema::new(&std::fs::read(path)?)?);
    }
    println!("{}", options.repair(&input)?.json());
    Ok(())
}
