//! `jmend man`: one page for the command and its subcommands, from the same text as `--help`.

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use crate::args::Cli;

pub fn page() -> String {
    let mut jmend = Cli::command();
    jmend.build();
    let mut page = Vec::new();
    let man = Man::new(jmend.clone());
    // Writing to memory cannot fail.
    let _ = man.render_title(&mut page).and_then(|()| man.render_name_section(&mut page));
    let mut page = String::from_utf8_lossy(&page).into_owned() + &sections(&jmend);
    for command in jmend.get_subcommands() {
        page += &format!(".SH \"JMEND {}\"\n", command.get_name().to_uppercase());
        // In roff, `.SH` heads a section and `.SS` a subsection.
        page += &sections(command).replace("\n.SH ", "\n.SS ");
    }
    page
}

fn sections(command: &Command) -> String {
    let man = Man::new(command.clone());
    let mut text = Vec::new();
    let _ = man
        .render_synopsis_section(&mut text)
        .and_then(|()| man.render_description_section(&mut text))
        .and_then(|()| man.render_options_section(&mut text));
    let mut examples = Roff::new();
    if let Some(help) = command.get_after_help() {
        // Between `nf` and `fi`, lines stay as they are written.
        examples.control("SH", ["USE"]).control("nf", []);
        examples.text([roman(help.to_string())]).control("fi", []);
    }
    String::from_utf8_lossy(&text).into_owned() + &examples.render()
}
