//! The docs say what the command does.

use std::fs;
use std::path::Path;

use assert_cmd::Command;

use crate::{PROGRAM, jmend, root, run};

#[test]
fn the_rules_page_is_current() {
    let page = fs::read_to_string(root().join("docs/rules.md")).unwrap();
    assert!(page == jmend("rules --markdown", "").stdout, "run `make docs`");
}

#[test]
fn each_command_has_every_flag_on_its_page() {
    let page = |name: &str| fs::read_to_string(root().join(format!("docs/{name}.md"))).unwrap();
    for (command, name) in [("", "cli"), ("calls", "calls")] {
        let (help, text) =
            (jmend(&format!("{command} --help"), "").stdout, page(name) + &page("cli"));
        let options = help.split("Examples:").next().unwrap();
        let flags = options.split_whitespace().filter(|word| word.starts_with("--"));
        for flag in flags.map(|flag| flag.trim_end_matches([',', ':', ';'])) {
            assert!(text.contains(&format!("`{flag}")), "{command} {flag}");
        }
    }
}

/// In a `console` block, each `$` line is run, and must print the lines that follow it.
#[cfg(unix)]
#[test]
fn console_examples_print_what_they_show() {
    let folder = Path::new(PROGRAM).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let pages = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let mut examples = 0;
    for page in pages.chain([root().join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        let blocks =
            text.split("```console").skip(1).filter_map(|block| block.split("\n```").next());
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let ran = run(Command::new("sh")
                .args(["-c", &format!("exec 2>&1; {command}")])
                .current_dir(root())
                .env("PATH", &path));
            let trimmed = |text: &str| {
                text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>()
            };
            assert_eq!(trimmed(&ran.stdout), trimmed(shown), "{}: {command}", page.display());
            examples += 1;
        }
    }
    assert!(examples > 0);
}
