//! Turns flags, and the files that they name, into the library's options.

use std::path::Path;

use jmend::{Checks, Options, Rule, Schema, Source};

use crate::args::Repair;
use crate::input::Input;
use crate::status::Trouble;

pub fn options(args: &Repair) -> Result<Options, Trouble> {
    if let Some(rule) = args.allow.iter().find(|rule| args.deny.contains(rule)) {
        return Err(Trouble::Usage(format!("{rule} is given to both --allow and --deny")));
    }
    if args.coerce.contains(&Rule::DayFirstDate) && args.coerce.contains(&Rule::MonthFirstDate) {
        return Err(Trouble::Usage(
            "--coerce takes day-first-date or month-first-date, not both".to_owned(),
        ));
    }
    let mut options = Options::new().max_depth(args.max_depth);
    options = args.max_bytes.into_iter().fold(options, Options::max_bytes);
    options = args.allow.iter().copied().fold(options, Options::allow);
    options = args.deny.iter().copied().fold(options, Options::deny);
    options = args.coerce.iter().copied().fold(options, Options::coerce);
    if args.no_coerce {
        options = options.no_coerce();
    }

    // A small --max-bytes is about the documents, not about these files.
    let read =
        |path: &Path| Input::read_text(path, args.held_limit().max(Options::DEFAULT_MAX_BYTES));
    let unusable = |what: &str, path: &Path, error| {
        Trouble::Usage(format!("cannot use the {what} {}: {error}", path.display()))
    };
    let compile = |path: &Path| {
        Schema::at_path(&read(path)?, path).map_err(|error| unusable("schema", path, error))
    };
    let schema = args.schema.as_deref().map(compile).transpose()?;
    if let Some(path) = &args.checks {
        let checks = Checks::new(&read(path)?, schema.as_ref())
            .map_err(|error| unusable("checks file", path, error))?;
        if checks.need_source() && args.source.is_none() {
            return Err(Trouble::Usage(format!("the checks in {} need --source", path.display())));
        }
        options = options.checks(checks);
    }
    if let Some(path) = &args.source {
        options = options.source(Source::new(read(path)?));
    }
    Ok(schema.into_iter().fold(options, Options::schema))
}
