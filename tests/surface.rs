//! The rules' codes, which programs rely on, and the order of the modules. A line may be added to
//! the snapshot, but never changed or removed.

use std::path::{Path, PathBuf};

use jmend::Rule;

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let entries = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => sources(&path),
        false => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
    };
    entries.flat_map(read).filter(|(path, _)| path.extension().unwrap() == "rs").collect()
}

#[test]
fn the_rules_are_as_pinned() {
    let line = |rule: &Rule| {
        let class = rule.exactness().map_or("finding", |exactness| exactness.name());
        format!("{rule} {class} {rule:?}")
    };
    insta::assert_snapshot!(Vec::from_iter(Rule::ALL.iter().map(line)).join("\n"));
}

#[test]
fn the_public_types_can_cross_threads() {
    use jmend::*;
    fn shared<T: Send + Sync + std::fmt::Debug>() {}
    shared::<(Options, Outcome, Error, Report, Stream, parts::Settled, Live, Retry)>();
    shared::<(Schema, Source, Checks, Calls, Tools, Response, score::Scorer, score::Scores)>();
    shared::<(Input, parts::Exchange)>();
}

#[test]
fn each_module_uses_only_those_above_it_in_the_architecture_page() {
    let page = std::fs::read_to_string("docs/architecture.md").unwrap();
    let cells = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let order = Vec::from_iter(
        cells.flat_map(|cell| cell.split(['`', ',', ' '])).filter(|name| !name.is_empty()),
    );
    let rank = |name: &str| {
        order
            .iter()
            .position(|&listed| listed == name)
            .unwrap_or_else(|| panic!("{name} is not listed"))
    };
    for (path, source) in
        sources(Path::new("src")).iter().filter(|(path, _)| !path.ends_with("lib.rs"))
    {
        let own =
            rank(Path::new(path.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap());
        let code = source.lines().filter(|line| !line.trim_start().starts_with("//"));
        for rest in code.flat_map(|line| line.split("crate::").skip(1)) {
            let used = rest.split([':', ';', '(']).next().unwrap();
            assert!(rank(used) <= own, "{} uses {used}", path.display());
        }
    }
}
