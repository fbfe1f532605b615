//! Writes each rule's example and each input in `corpus/` to a folder, as seeds for the fuzzers.

use std::path::Path;
use std::{env, fs, io};

use jmend_testkit::corpora::parse_rows;

fn main() -> io::Result<()> {
    let folder = env::args().nth(1).expect("usage: seeds FOLDER");
    let mut seeds: Vec<Vec<u8>> =
        jmend::Rule::ALL.iter().map(|rule| rule.example().input.to_vec()).collect();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus"))? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "jsonl") {
            seeds.extend(
                parse_rows(&fs::read(path)?)
                    .iter()
                    .filter_map(|row| row["input"].as_str().map(Vec::from)),
            );
        }
    }
    fs::create_dir_all(&folder)?;
    seeds
        .iter()
        .enumerate()
        .try_for_each(|(index, seed)| fs::write(format!("{folder}/{index}"), seed))
}
