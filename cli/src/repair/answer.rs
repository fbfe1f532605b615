//! From outcomes to what the main command prints, and to its exit status.

use jmend::__private::Formatter;
use jmend::{ErrorKind, Outcome, Report};

use super::Invocation;
use crate::diagnostics::{self, Source, Tally};
use crate::status::{Status, Trouble};

/// What became of each value of one document.
pub type Results<'a> = Vec<Result<Outcome<'a>, jmend::Error>>;

impl Invocation<'_> {
    pub fn answer(&mut self, results: Results, source: Source) -> Result<Status, Trouble> {
        // Under `--all`, one failure withholds every value: some lines would look like all of them.
        let prints_values = !self.args.check
            && !self.args.json
            && results.iter().all(|result| result.as_ref().is_ok_and(Outcome::passes_checks));
        let mut status = Status::Done;
        let mut tally = Tally::default();
        for result in results {
            let outcome = match result {
                Ok(outcome) => outcome,
                Err(error) => {
                    status = status.max(self.fail(&error, source)?);
                    continue;
                }
            };
            tally.add_all(&outcome);
            if self.args.in_place && !self.args.quiet {
                self.removals.extend(diagnostics::removals(&outcome));
            }
            self.report_on(&outcome, source)?;
            if prints_values {
                self.print_value(outcome.json())?;
            }
            if !outcome.passes_checks() {
                status = status.max(Status::Invalid);
            }
        }
        Ok(status.max(self.conclude(&tally, source)))
    }

    /// A report takes time, so it is made only if it can have something to show.
    fn report_on(&mut self, outcome: &Outcome, source: Source) -> Result<(), Trouble> {
        let is_asked_for = self.args.report || self.args.json;
        let may_have_notices = self.args.gate.source.is_some();
        if !is_asked_for && !may_have_notices && outcome.passes_checks() {
            return Ok(());
        }
        // Without the gate, a report keeps even a value that fails: it is for looking at.
        let mut report = outcome.report();
        if self.args.check {
            report.value = None;
        }
        self.show_report(&report, source)
    }

    fn show_report(&mut self, report: &Report, source: Source) -> Result<(), Trouble> {
        if self.args.report {
            diagnostics::show_report(report, source, self.options);
        } else {
            for failure in diagnostics::failures(report) {
                source.say(&failure.to_string());
            }
            if !self.args.quiet {
                for notice in &report.notices {
                    source.say(&format!("{notice} (only a notice)"));
                }
            }
        }
        if self.args.json {
            let json = diagnostics::json_for_terminal(&report.to_json());
            self.print(&json, self.args.formatter())?;
        }
        Ok(())
    }

    fn print_value(&mut self, json: &str) -> Result<(), Trouble> {
        let needs_one_line = self.args.all || self.args.lines;
        let breaks_its_line =
            (needs_one_line && json.contains('\n')) || (self.args.all && json.contains('\r'));
        let mut formatter = self.args.formatter();
        if formatter.is_none() && breaks_its_line {
            formatter = Some(Formatter::compact());
        }
        self.print(json, formatter)
    }

    fn print(&mut self, json: &str, formatter: Option<Formatter>) -> Result<(), Trouble> {
        match formatter {
            Some(mut formatter) => self.output.write(&formatter.format(json))?,
            None => self.output.write(json)?,
        }
        self.end_value()
    }

    /// Adds a line break. But output that is the input with its records applied stays exactly that,
    /// unless a person is reading it.
    pub fn end_value(&mut self) -> Result<(), Trouble> {
        let args = self.args;
        let is_laid_out = args.json || args.all || args.compact || args.indent.is_some();
        // `--lines` ends each line by itself.
        if (is_laid_out || self.output.is_terminal) && !args.lines {
            self.output.end_line()?;
        }
        Ok(())
    }

    pub fn fail(&mut self, error: &jmend::Error, source: Source) -> Result<Status, Trouble> {
        if let Some(report) = error.report() {
            self.show_report(report, source)?;
        }
        // Each failed check has had its own line.
        if !matches!(error.kind(), ErrorKind::Invalid | ErrorKind::Withheld) {
            source.say(&diagnostics::explain(error));
        }
        Ok(Status::of(error))
    }

    /// Remarks on the repairs of one document, and gives the status that they earn.
    pub fn conclude(&mut self, tally: &Tally, source: Source) -> Status {
        let fails_check = self.args.check && tally.records > 0;
        if !self.args.quiet && !self.args.report {
            if let Some(line) = tally.lossy_line() {
                self.remark(&line, source);
            } else if fails_check {
                self.remark("not strict JSON; --report shows the repairs it needs", source);
            }
        }
        if fails_check { Status::FallsShort } else { Status::Done }
    }

    fn remark(&mut self, message: &str, source: Source) {
        // On a terminal, the value should come before the remark on it. If this fails, so will the
        // commit.
        let _ = self.output.flush();
        source.say(message);
    }
}
