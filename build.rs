//! Compiles the lists of doubt ahead of time. At run time, that would take the command longer than
//! all else that it does.

#![allow(dead_code, unused_imports, reason = "it shares whole files with the library")]

#[path = "src/lexicon/compile.rs"]
mod compile;
#[path = "src/lexicon/fold.rs"]
mod fold;
#[path = "src/lexicon/tables.rs"]
mod tables;
#[path = "src/text/mod.rs"]
mod text;

use std::path::Path;

fn main() -> std::io::Result<()> {
    // The script holds the lists, so a change to one builds it again.
    println!("cargo::rerun-if-changed=build.rs");
    // For `Backend::fastest`.
    println!("cargo::rustc-check-cfg=cfg(unoptimised)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimised");
    }
    let tables::Lexicon {
        text,
        phrases,
        bucket_starts,
        parts_of_phrases,
        parts,
        wordless,
        meanings,
    } = compile::compile();
    // The `Debug` form of each table is Rust source, which `src/lexicon/mod.rs` includes.
    let source = format!(
        "Lexicon {{
            text: {text:?},
            phrases: &{phrases:?},
            bucket_starts: &{bucket_starts:?},
            parts_of_phrases: &{parts_of_phrases:?},
            parts: &{parts:?},
            wordless: &{wordless:?},
            meanings: &{meanings:?},
        }}"
    );
    let folder = std::env::var_os("OUT_DIR").expect("Cargo gives a build script its folder");
    std::fs::write(Path::new(&folder).join("lexicon.rs"), source)
}
