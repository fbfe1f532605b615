//! Puts one row through the gate, and asks the model again if it is refused.

use jmend::__private::{Formatter, Settings, unusable};
use jmend::parts::Attempt;
use jmend::{Options, Outcome, Report, Retry, Rule, Verdict};

use super::request::{Fields, Request};
use super::row::{self, Row};
use crate::args::Batch;
use crate::diagnostics::{explain, json_for_terminal};
use crate::ledger::{self, Census, Entry, Recording};
use crate::model::Model;
use crate::settings;
use crate::status::Trouble;

pub struct RowGate {
    options: Options,
    retry: Retry,
    fields: Fields,
    max_bytes: u64,
    model: Option<Model>,
    pub ledger: Option<Recording>,
}

pub struct Judged {
    number: u64,
    /// As JSON, and only if there is a ledger.
    id: Option<String>,
    /// As JSON, and only if there is a ledger.
    attempts: Option<String>,
    pub verdict: Verdict,
    /// The accepted row, or the dead letter.
    pub printed: String,
    /// The dead letter has only the start of its line.
    pub is_shortened: bool,
    /// The row came in as a dead letter.
    pub was_dead: bool,
    pub retries: usize,
    /// The row was refused for nothing but these of the [`Rule::WORDS`].
    pub word_rules: Vec<Rule>,
    /// `None` if the line was no row.
    pub has_source: Option<bool>,
    /// Why the retry command gave no reply, or was not run.
    pub failure: Option<String>,
}

enum Ruling {
    /// The report is made only if there were retries, or the ledger needs it.
    Accepted {
        value: String,
        verdict: Verdict,
        report: Option<Report>,
    },
    Refused(Report),
    /// The gate never saw a value.
    Unusable(String),
}

/// The gate refused the row, and the model can be asked again.
pub struct NeedsRetry;

impl RowGate {
    pub fn new(args: &Batch) -> Result<Self, Trouble> {
        let provider = args.from.map(settings::provider);
        let own = Settings { provider, source_per_input: true, ..Settings::default() };
        let options = settings::options(&args.gate, own, None)?;
        let retry = settings::retry(options.clone(), &args.retries, &args.gate)?;
        Ok(Self {
            options,
            // A provider's batch is asked again through the user's usual client.
            retry: if args.from.is_some() { retry } else { retry.or_plain_text() },
            fields: Fields::of(args)?,
            max_bytes: args.gate.held_limit(),
            model: if args.asks_again() { Model::of(&args.retries, &args.gate) } else { None },
            ledger: None,
        })
    }

    pub fn at_once(
        &self,
        number: u64,
        line: &[u8],
        census: &mut Census,
    ) -> Result<Judged, NeedsRetry> {
        self.judge(number, line, census, |request| {
            match self.ruling(request.options.gate(request.reply.input())) {
                Ruling::Refused(_) if self.model.is_some() => Err(NeedsRetry),
                ruling => Ok(ruling),
            }
        })
    }

    pub fn with_retries(
        &self,
        number: u64,
        line: &[u8],
        census: &mut Census,
    ) -> Result<Judged, Trouble> {
        self.judge(number, line, census, |request| self.ask_again(line, request))
    }

    fn ask_again(&self, line: &[u8], request: &Request) -> Result<Ruling, Trouble> {
        let retry = self.retry.clone().options(request.options.clone().into_owned());
        let retry = retry.prompt(request.prompt.as_deref().unwrap_or_default());
        let mut exchange = retry.start(request.reply.input());
        let mut asked = 0;
        while let Some(prompt) = exchange.prompt()
            && let Some(model) = &self.model
        {
            asked += 1;
            let reply = match &self.ledger {
                Some(ledger) => {
                    let question = exchange.question().unwrap_or_default();
                    ledger.answer(line, asked, &question, || model.ask(prompt))?
                }
                None => model.ask(prompt),
            };
            match reply {
                Ok(reply) => exchange.reply(&reply),
                Err(failure) => exchange.fail(&failure),
            }
        }
        Ok(self.ruling(exchange.finish().and_then(Outcome::gate)))
    }

    /// `rule_on` is called only if the line is a row that can be gated.
    fn judge<E>(
        &self,
        number: u64,
        line: &[u8],
        census: &mut Census,
        rule_on: impl FnOnce(&Request) -> Result<Ruling, E>,
    ) -> Result<Judged, E> {
        let is_shortened = line.len() as u64 > self.max_bytes;
        let row = if is_shortened { Err(self.too_long()) } else { Row::parse(line) };
        let request = match &row {
            Ok(row) => self.fields.request(row, &self.options),
            Err(cause) => Err(cause.clone()),
        };
        let ruling = match &request {
            Ok(request) => match self.fields.source_fault(request) {
                Some(cause) => Ruling::Unusable(cause),
                None => rule_on(request)?,
            },
            Err(cause) => Ruling::Unusable(cause.clone()),
        };

        let request = request.as_ref().ok();
        let dead_letter = |outcome: String| match &row {
            Ok(row) => row.dead_letter(number, &outcome),
            Err(_) => row::unreadable(line, number, &outcome),
        };
        let printed = match &ruling {
            Ruling::Accepted { value, .. } => accepted_row(request, value),
            Ruling::Refused(report) => dead_letter(json_for_terminal(&report.to_json())),
            Ruling::Unusable(cause) => {
                dead_letter(serde_json::to_string(&unusable(cause)).unwrap_or_default())
            }
        };
        let mut judged = Judged {
            number,
            id: None,
            attempts: None,
            verdict: ruling.verdict(),
            printed,
            is_shortened,
            was_dead: row.as_ref().is_ok_and(Row::is_dead_letter),
            retries: ruling.attempts().len().saturating_sub(1),
            word_rules: ruling.word_rules(),
            has_source: request.map(Request::has_source),
            failure: ruling.retry_failure(),
        };
        if self.ledger.is_some() {
            judged.id = request.map(|request| request.id.to_owned());
            judged.attempts = ruling.attempts_for_ledger();
            if let Ruling::Accepted { value, .. } = &ruling {
                census.count(value);
            }
        }
        Ok(judged)
    }

    fn too_long(&self) -> String {
        format!(
            "the line is longer than {} bytes, so only its start is kept here; raise that with --max-bytes",
            self.max_bytes
        )
    }

    fn ruling(&self, result: Result<Outcome, jmend::Error>) -> Ruling {
        match result {
            Ok(outcome) => {
                let was_retried = !outcome.attempts().is_empty();
                let has_codes_for_ledger =
                    self.ledger.is_some() && outcome.records().next().is_some();
                Ruling::Accepted {
                    value: Formatter::compact().format(outcome.json()),
                    verdict: outcome.verdict(),
                    report: (was_retried || has_codes_for_ledger).then(|| outcome.report()),
                }
            }
            Err(error) => match error.report() {
                Some(report) => Ruling::Refused(report.clone()),
                None => Ruling::Unusable(explain(&error)),
            },
        }
    }
}

fn accepted_row(request: Option<&Request>, value: &str) -> String {
    let id = request.map_or("null", |request| request.id);
    let kept = request.map_or("", |request| &request.kept);
    [r#"{"id":"#, id, kept, r#","value":"#, value, "}"].concat()
}

impl Ruling {
    fn verdict(&self) -> Verdict {
        match self {
            Self::Accepted { verdict, .. } => *verdict,
            Self::Refused(report) => report.verdict,
            Self::Unusable(_) => Verdict::Reject,
        }
    }

    fn attempts(&self) -> &[Attempt] {
        match self {
            Self::Accepted { report: Some(report), .. } | Self::Refused(report) => &report.attempts,
            _ => &[],
        }
    }

    fn attempts_for_ledger(&self) -> Option<String> {
        match self {
            Self::Accepted { report, .. } => ledger::attempts::of_report(report.as_ref()?),
            Self::Refused(report) => ledger::attempts::of_report(report),
            Self::Unusable(cause) => ledger::attempts::of_unusable_row(cause),
        }
    }

    fn word_rules(&self) -> Vec<Rule> {
        match self {
            Self::Refused(report) if report.flag_for_words().is_some() => {
                report.objections.iter().map(|objection| objection.rule).collect()
            }
            _ => Vec::new(),
        }
    }

    fn retry_failure(&self) -> Option<String> {
        match self.attempts() {
            // The first reply was not sent back.
            [only] => only.error.clone(),
            [.., last] if last.report.is_none() => last.error.clone(),
            _ => None,
        }
    }
}

impl Judged {
    pub fn entry(&self) -> Entry<'_> {
        Entry {
            line: self.number,
            id: self.id.as_deref(),
            verdict: self.verdict,
            retries: self.retries,
            attempts: self.attempts.as_deref(),
            dead_letter: (!self.verdict.is_accepted()).then_some(&self.printed),
        }
    }
}
