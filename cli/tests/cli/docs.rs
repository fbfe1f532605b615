//! The docs say what the command does.

use std::fs;

use assert_cmd::Command;

use crate::{jmend, root, run, shell};

#[test]
fn the_generated_pages_are_current() {
    for (page, command) in [("docs/rules.md", "rules --markdown"), ("docs/jmend.1", "man")] {
        let page = fs::read_to_string(root().join(page)).unwrap();
        assert!(page == jmend(command, "").stdout, "run `make docs`");
    }
}

#[test]
fn each_command_has_every_flag_on_its_page() {
    let page = |name: &str| fs::read_to_string(root().join(format!("docs/{name}.md"))).unwrap();
    for (command, name) in [
        ("", "cli"),
        ("calls", "calls"),
        ("batch", "batch"),
        ("ledger", "ledger"),
        ("score", "score"),
        ("serve", "serve"),
        ("run", "serve"),
    ] {
        let help = jmend(&format!("{command} --help"), "").stdout;
        let text = page(name) + &page("cli");
        let options = help.split("Examples:").next().unwrap();
        let flags = options.split_whitespace().filter(|word| word.starts_with("--"));
        for flag in flags.map(|flag| flag.trim_end_matches([',', ':', ';'])) {
            assert!(text.contains(&format!("`{flag}")), "{command} {flag}");
        }
    }
}

/// In a `console` block, each `$` line is run, and must print the lines that follow it. `$OUT`
/// is a scratch folder for the page.
#[cfg(unix)]
#[test]
fn console_examples_print_what_they_show() {
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut examples = 0;
    let pages = pages.filter(|page| page.extension().is_some_and(|kind| kind == "md"));
    for page in pages.chain([root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let scratch = tempfile::tempdir().unwrap();
        let blocks =
            text.split("```console").skip(1).filter_map(|block| block.split("\n```").next());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let mut command_line = shell(root(), &format!("exec 2>&1; {command}"));
            command_line.env("OUT", scratch.path());
            let ran = run(&mut Command::from_std(command_line));
            let trimmed = |text: &str| {
                text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>()
            };
            assert_eq!(trimmed(&ran.stdout), trimmed(shown), "{}: {command}", page.display());
            examples += 1;
        }
    }
    assert!(examples > 0);
}
