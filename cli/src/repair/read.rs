//! From the input to its outcomes, in each of the main command's modes.

use std::cell::RefCell;
use std::io::{self, Write};

use jmend::parts::Exactness;
use jmend::{ErrorKind, Outcome, Rule, Stream};

use super::Invocation;
use super::answer::Results;
use crate::diagnostics::{Source, Tally};
use crate::input::Input;
use crate::position::{Trail, Trailed};
use crate::status::{Status, Trouble};

impl Invocation<'_> {
    pub fn stream(&mut self, input: &mut Input, source: Source) -> Result<Status, Trouble> {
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

    pub fn lines(&mut self, input: &mut Input, source: Source) -> Result<Status, Trouble> {
        let prints_nothing = self.args.check && !self.args.json;
        // In a file that is mended or checked, a blank line is no fault.
        let passes_blank_lines = self.args.in_place || prints_nothing;
        let mut status = Status::Done;
        let mut bytes = Vec::new();
        let mut line = 0;
        while input.read_line(self.args.gate.held_limit(), &mut bytes)? {
            line += 1;
            if !(passes_blank_lines && bytes.trim_ascii().is_empty()) {
                let answer = self.document(Source { bytes: &bytes, line: Some(line), ..source })?;
                status = status.max(answer);
            }
            if !prints_nothing {
                self.output.write("\n")?;
            }
            if !input.has_line() {
                self.output.flush()?;
            }
        }
        if line == 0 {
            source.say("no JSON value found: the input is empty");
            return Ok(Status::NoValue);
        }
        self.has_answered_line = true;
        Ok(status)
    }

    /// A model's reply or, under `--from`, a provider's response that holds one.
    pub fn document(&mut self, source: Source) -> Result<Status, Trouble> {
        if self.args.from.is_none() {
            return self.reply(source.bytes.into(), source);
        }
        let response = match self.options.read(source.bytes) {
            Ok(response) => response,
            Err(error) => return self.fail(&error, source),
        };
        if let Some(failure) = response.failure() {
            source.say(&failure);
        }
        let reply = jmend::Input::from(&response);
        let name = format!("the text of {}", source.name);
        self.reply(reply.clone(), Source { name: &name, bytes: reply.text(), ..source })
    }

    fn reply(&mut self, reply: jmend::Input, source: Source) -> Result<Status, Trouble> {
        if let Some(model) = &self.model {
            let result = self.retry.run(reply, |prompt| model.ask(prompt));
            return self.retried(result, source);
        }
        if self.args.in_place {
            return self.in_place(reply, source);
        }
        let results = if self.args.gates() { self.gate(reply) } else { self.repair(reply) };
        self.answer(results, source)
    }

    /// One result or, under `--all`, one for each value.
    fn repair<'r>(&self, reply: jmend::Input<'r>) -> Results<'r> {
        if !self.args.all {
            return vec![self.options.repair(reply)];
        }
        match self.options.repair_all(reply) {
            Ok(outcomes) => outcomes.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }
    }

    /// One result or, under `--all`, one for each value.
    fn gate<'r>(&self, reply: jmend::Input<'r>) -> Results<'r> {
        if !self.args.all {
            return vec![self.options.gate(reply)];
        }
        match self.options.gate_all(reply) {
            Ok(outcomes) => outcomes.into_iter().map(Ok).collect(),
            Err(errors) => errors.into_iter().map(Err).collect(),
        }
    }

    fn in_place(&mut self, reply: jmend::Input, source: Source) -> Result<Status, Trouble> {
        let repaired = self.repair(reply).into_iter();
        let results: Results = repaired.map(|result| result?.keeping_words().gate()).collect();
        let refusals = results.iter().filter_map(|result| result.as_ref().err()?.report());
        let objections = refusals.flat_map(|report| &report.objections);
        let rules = Vec::from_iter(objections.map(|objection| objection.rule));
        let status = self.answer(results, source)?;
        // `keeping_words` also refuses a cosmetic rule that drops words, as in `[1 /* result */]`.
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
        for cause in attempts.iter().filter_map(|attempt| attempt.error.as_ref()) {
            source.say(cause);
        }
        let last_reply = result.as_ref().map_or(source.bytes, Outcome::input).to_vec();
        let name = if last_reply == source.bytes { source.name } else { "the new reply" };
        let result = if self.args.gates() { result.and_then(Outcome::gate) } else { result };
        self.answer(vec![result], Source { name, bytes: &last_reply, ..source })
    }
}
