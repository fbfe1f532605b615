//! The main command: repairs a stream, a held document, or one document a line.

use std::cell::RefCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jmend::__private::{Formatter, Settings};
use jmend::parts::Exactness;
use jmend::{ErrorKind, Options, Outcome, Report, Retry, Rule, Stream};

use crate::args::Repair;
use crate::diagnostics::{self, Source, Tally};
use crate::input::Input;
use crate::model::Model;
use crate::output::Output;
use crate::position::{Trail, Trailed};
use crate::status::{Status, Trouble};
use crate::{events, paths, settings};

pub fn run(args: &Repair) -> Result<Status, Trouble> {
    let usage = |message: &str| Err(Trouble::Usage(message.to_owned()));
    let takes_several = args.check || args.in_place;
    if args.file.len() > 1 && !takes_several {
        return usage("only --check and --in-place take several files");
    }
    if args.in_place && args.file.iter().any(|path| path.as_os_str() == "-") {
        return usage("--in-place needs a file, not standard input");
    }
    let own = Settings { provider: args.from.map(settings::provider), ..Settings::default() };
    let options = settings::options(&args.gate, own, None)?;
    let retry = settings::retry(options.clone(), &args.retries, &args.gate)?;
    let retry = if args.gates() { retry } else { retry.best_effort() };
    if args.file.len() <= 1 {
        return run_on(args.file.first().map(PathBuf::as_path), args, &options, &retry);
    }
    let status =
        |path: &PathBuf| run_on(Some(path), args, &options, &retry).unwrap_or_else(Trouble::report);
    Ok(args.file.iter().map(status).max().unwrap_or(Status::Done))
}

fn run_on(
    file: Option<&Path>,
    args: &Repair,
    options: &Options,
    retry: &Retry,
) -> Result<Status, Trouble> {
    let target = if args.in_place { file } else { args.output.as_deref() };
    let inputs = [paths::of_input(file), ("--prompt", args.retries.prompt.as_deref())];
    paths::keep_apart(
        ("the output", args.output.as_deref()),
        inputs.into_iter().chain(paths::of_gate(&args.gate)),
    )?;
    let mut input = Input::open(file, args.gate.held_limit(), args.gate.input_encoding())?;
    if args.events {
        return events::run(args, options, &mut input);
    }
    let (output, name) = (Output::to(target)?, input.name.clone());
    let names_file = file.is_some() && (args.check || args.in_place);
    let source = Source { name: &name, bytes: &[], line: None, file: names_file.then_some(&name) };
    let model = Model::of(&args.retries, &args.gate);
    let mut run = Invocation { args, options, retry, model, output, removals: Vec::new() };

    let status = if args.lines {
        run.lines(&mut input, source)?
    } else if args.holds_document() {
        let bytes = input.read_all(args.gate.held_limit())?;
        run.document(Source { bytes: &bytes, ..source })?
    } else {
        run.stream(&mut input, source)?
    };
    // An outcome, or an answer for every line, is a whole result even when it says no.
    let is_result = (args.json && status < Status::Limit || args.lines) && !args.in_place;
    if status == Status::Done && args.in_place {
        run.output.commit_if_changed()?;
        run.removals.iter().for_each(|removal| source.say(removal));
    } else if status == Status::Done || is_result {
        run.output.commit()?;
    }
    Ok(status)
}

struct Invocation<'a> {
    args: &'a Repair,
    options: &'a Options,
    retry: &'a Retry,
    model: Option<Model>,
    output: Output,
    /// What `--in-place` takes out of the only copy.
    removals: Vec<String>,
}

impl Invocation<'_> {
    fn stream(&mut self, input: &mut Input, source: Source) -> Result<Status, Trouble> {
        let mut tally = Tally::default();
        let mut pieces = self.output.pieces(self.args.formatter());
        let writer: &mut dyn Write = if self.args.check { &mut io::sink() } else { &mut pieces };
        let trail = RefCell::new(Trail::new());
        let reader = Trailed { input: input.reader(), trail: &trail };
        let piped = Stream::new(self.options.clone()).pipe(reader, writer, |record| {
            tally.add(record, || trail.borrow().position_of(record.span().start));
        });
        pieces.finish()?;
        match piped {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::Io => return Err(input.trouble(error.into())),
            Err(error) => return self.fail(&error, source),
        }
        self.end_value()?;
        Ok(self.conclude(&tally, source))
    }

    fn lines(&mut self, input: &mut Input, source: Source) -> Result<Status, Trouble> {
        let (mut status, mut bytes, mut line) = (Status::Done, Vec::new(), 0);
        while input.read_line(self.args.gate.held_limit(), &mut bytes)? {
            line += 1;
            // In a file that is mended or checked, a blank line stays one.
            let is_spare = bytes.trim_ascii().is_empty()
                && (self.args.in_place || self.args.check && !self.args.json);
            let answer = match is_spare {
                true => Status::Done,
                false => self.document(Source { bytes: &bytes, line: Some(line), ..source })?,
            };
            if self.args.json || !self.args.check {
                self.output.write("\n")?;
            }
            if !input.has_line() {
                self.output.flush()?;
            }
            status = status.max(answer);
        }
        if line == 0 {
            source.say("no JSON value found: the input is empty");
            return Ok(Status::NoValue);
        }
        Ok(status)
    }

    fn document(&mut self, source: Source) -> Result<Status, Trouble> {
        let response = match self.args.from.map(|_| self.options.read(source.bytes)).transpose() {
            Ok(response) => response,
            Err(error) => return self.fail(&error, source),
        };
        let Some(response) = &response else { return self.reply(source.bytes.into(), source) };
        response.failure().iter().for_each(|failure| source.say(failure));
        let (reply, name) = (jmend::Input::from(response), format!("the text of {}", source.name));
        self.reply(reply.clone(), Source { name: &name, bytes: reply.text(), ..source })
    }

    fn reply(&mut self, reply: jmend::Input, source: Source) -> Result<Status, Trouble> {
        if let Some(model) = &self.model {
            let result = self.retry.run(reply, |prompt| model.ask(prompt));
            return self.retried(result, source);
        }
        let options = self.options;
        let values = match (self.args.all, self.args.gates()) {
            _ if self.args.in_place => return self.in_place(reply, source),
            (false, false) => return self.answer(vec![options.repair(reply)], source),
            (false, true) => return self.answer(vec![options.gate(reply)], source),
            (true, false) => options.repair_all(reply).map_err(|error| vec![error]),
            (true, true) => options.gate_all(reply),
        };
        match values {
            Ok(outcomes) => self.answer(outcomes.into_iter().map(Ok).collect(), source),
            Err(errors) => self.answer(errors.into_iter().map(Err).collect(), source),
        }
    }

    fn in_place(&mut self, reply: jmend::Input, source: Source) -> Result<Status, Trouble> {
        let found = if self.args.all {
            self.options.repair_all(reply)
        } else {
            self.options.repair(reply).map(|one| vec![one])
        };
        let results = match found {
            Ok(outcomes) => {
                Vec::from_iter(outcomes.into_iter().map(|each| each.keeping_words().gate()))
            }
            Err(error) => vec![Err(error)],
        };
        let reports = results.iter().filter_map(|result| result.as_ref().err()?.report());
        let rules =
            Vec::from_iter(reports.flat_map(|report| &report.objections).map(|each| each.rule));
        let status = self.answer(results, source)?;
        let is_for_words =
            |rule: &Rule| rule.drops_words() || rule.exactness() == Some(Exactness::Cosmetic);
        if !rules.is_empty() && rules.iter().all(is_for_words) {
            source.say(&format!(
                "left as it is, since words would be lost; {} deletes them",
                Rule::flag_allowing(rules)
            ));
        }
        Ok(status)
    }

    fn retried(
        &mut self,
        result: Result<Outcome, jmend::Error>,
        source: Source,
    ) -> Result<Status, Trouble> {
        let attempts = match &result {
            Ok(outcome) => outcome.attempts(),
            Err(error) => error.report().map_or(&[][..], |report| &report.attempts),
        };
        attempts.iter().flat_map(|attempt| &attempt.error).for_each(|cause| source.say(cause));
        let last = result.as_ref().map_or(source.bytes, Outcome::input).to_vec();
        let name = if last == source.bytes { source.name } else { "the new reply" };
        let result = if self.args.gates() { result.and_then(Outcome::gate) } else { result };
        self.answer(vec![result], Source { name, bytes: &last, ..source })
    }

    fn answer(
        &mut self,
        results: Vec<Result<Outcome, jmend::Error>>,
        source: Source,
    ) -> Result<Status, Trouble> {
        // Some of the lines would look like all of them.
        let withheld = self.args.check
            || results.iter().any(|result| !result.as_ref().is_ok_and(Outcome::passes_checks));
        let (mut status, mut tally) = (Status::Done, Tally::default());
        for result in results {
            match result {
                Ok(outcome) => {
                    tally.add_all(&outcome);
                    if self.args.in_place && !self.args.quiet {
                        self.removals.extend(diagnostics::removals(&outcome));
                    }
                    self.show(&outcome, source, withheld)?;
                    status = status.max(if outcome.passes_checks() {
                        Status::Done
                    } else {
                        Status::Invalid
                    });
                }
                Err(error) => status = status.max(self.fail(&error, source)?),
            }
        }
        Ok(status.max(self.conclude(&tally, source)))
    }

    fn show(&mut self, outcome: &Outcome, source: Source, withheld: bool) -> Result<(), Trouble> {
        if self.args.report
            || self.args.json
            || self.args.gate.source.is_some()
            || !outcome.passes_checks()
        {
            let mut report = outcome.report();
            // Without the gate, an outcome keeps a value that fails: it is for looking at.
            report.value = report.value.filter(|_| !self.args.check);
            self.show_report(&report, source)?;
        }
        if withheld || self.args.json {
            return Ok(());
        }
        let one_line = (self.args.all && outcome.json().contains('\r')
            || (self.args.all || self.args.lines) && outcome.json().contains('\n'))
        .then(Formatter::compact);
        match self.args.formatter().or(one_line) {
            Some(mut formatter) => self.output.write(&formatter.format(outcome.json()))?,
            None => self.output.write(outcome.json())?,
        }
        self.end_value()
    }

    fn show_report(&mut self, report: &Report, source: Source) -> Result<(), Trouble> {
        if self.args.report {
            diagnostics::show_report(report, source, self.options);
        } else {
            for failure in diagnostics::failures(report) {
                source.say(&failure.to_string());
            }
            for notice in report.notices.iter().filter(|_| !self.args.quiet) {
                source.say(&format!("{notice} (only a notice)"));
            }
        }
        if self.args.json {
            let json = diagnostics::json_for_terminal(&report.to_json());
            self.output.write(
                &self
                    .args
                    .formatter()
                    .map_or_else(|| json.clone(), |mut formatter| formatter.format(&json)),
            )?;
            self.end_value()?;
        }
        Ok(())
    }

    /// Output that is the input with its records applied stays exactly that, unless a person is
    /// reading it.
    fn end_value(&mut self) -> Result<(), Trouble> {
        let args = self.args;
        let is_ours = args.json || args.all || args.compact || args.indent.is_some();
        if (is_ours || self.output.is_terminal) && !args.lines {
            self.output.end_line()
        } else {
            Ok(())
        }
    }

    fn fail(&mut self, error: &jmend::Error, source: Source) -> Result<Status, Trouble> {
        if let Some(report) = error.report() {
            self.show_report(report, source)?;
        }
        // Each failed check has had its own line.
        if !matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Withheld) {
            source.say(&diagnostics::explain(error));
        }
        Ok(Status::of(error))
    }

    fn conclude(&mut self, tally: &Tally, source: Source) -> Status {
        let needs_repair = self.args.check && tally.records > 0;
        let cosmetic = || {
            needs_repair.then(|| "not strict JSON; --report shows the repairs it needs".to_owned())
        };
        if let Some(message) =
            tally.lossy_line().or_else(cosmetic).filter(|_| !self.args.quiet && !self.args.report)
        {
            // On a terminal, the value should come before the remark on it. A failure shows later.
            let _ = self.output.flush();
            source.say(&message);
        }
        if needs_repair { Status::FallsShort } else { Status::Done }
    }
}
