//! Puts one row through the gate, and asks the model again if it is refused.

use std::borrow::Cow;
use std::collections::HashSet;

use jmend::__private::{Formatter, Settings, unusable};
use jmend::{Input, Options, Outcome, Report, Response, Retry, Rule, Verdict};
use serde_json::json;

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
    id: Option<String>,
    text: String,
    source: String,
    /// `--source-field` was given, so that each row must have that.
    needs_source: bool,
    /// Each field to keep, with the start of its member in the accepted row.
    kept: Vec<(String, String)>,
    reads_responses: bool,
    max_bytes: u64,
    model: Option<Model>,
    pub run: Option<Recording>,
}

pub struct Judged {
    number: u64,
    /// As JSON. Only the ledger needs it apart, and the attempts.
    id: Option<String>,
    attempts: Option<String>,
    pub verdict: Verdict,
    /// The accepted row, or the dead letter.
    pub printed: String,
    /// The dead letter has only the start of its line.
    pub is_shortened: bool,
    /// It came in as a dead letter.
    pub was_dead: bool,
    pub retries: usize,
    /// It was refused for nothing but these of the [`Rule::WORDS`].
    pub words: Vec<Rule>,
    /// Whether it had a source, unless it was no row.
    pub has_source: Option<bool>,
    /// Why the retry command gave no reply, or was not run.
    pub failure: Option<String>,
}

/// What a row asks to have gated.
struct Request<'a> {
    id: &'a str,
    said: Said<'a>,
    kept: String,
    options: Cow<'a, Options>,
    prompt: Option<Cow<'a, str>>,
    /// It should have a source, as after a scan that failed.
    has_lost_source: bool,
}

enum Said<'a> {
    Text(Cow<'a, str>),
    Response(Box<Response>),
}

impl Said<'_> {
    fn input(&self) -> Input<'_> {
        match self {
            Self::Text(text) => Input::from(&**text),
            Self::Response(response) => Input::from(&**response),
        }
    }
}

enum Ruling {
    /// The report is made only if the ledger needs it.
    Accepted {
        value: String,
        verdict: Verdict,
        report: Option<Report>,
    },
    Refused(Report),
    /// The gate never saw a value.
    Unusable(String),
}

impl RowGate {
    pub fn new(args: &Batch) -> Result<Self, Trouble> {
        let provider = args.from.map(settings::provider);
        let own = Settings { provider, source_per_input: true, ..Settings::default() };
        let options = settings::options(&args.gate, own, None)?;
        let retry = settings::retry(options.clone(), &args.retries, &args.gate)?;
        Ok(Self {
            source: args.source_field().to_owned(),
            needs_source: args.source_field.is_some(),
            kept: kept(&args.keep)?,
            reads_responses: args.from.is_some(),
            // A provider's batch is asked again through the user's usual client.
            retry: if args.from.is_some() { retry } else { retry.or_plain_text() },
            options,
            id: args.id.clone(),
            text: args.text.clone(),
            max_bytes: args.gate.held_limit(),
            model: Model::of(&args.retries, &args.gate).filter(|_| args.retries.retries > 0),
            run: None,
        })
    }

    /// `None` if the row needs a retry.
    pub fn at_once(&self, number: u64, line: &[u8], census: &mut Census) -> Option<Judged> {
        self.judge(number, line, census, |request| {
            Some(self.ruling(request.options.gate(request.said.input())))
                .filter(|ruling| self.model.is_none() || !matches!(ruling, Ruling::Refused(_)))
                .ok_or(())
        })
        .ok()
    }

    pub fn with_retries(
        &self,
        number: u64,
        line: &[u8],
        census: &mut Census,
    ) -> Result<Judged, Trouble> {
        self.judge(number, line, census, |request| {
            let retry = self.retry.clone().options(request.options.clone().into_owned());
            let retry = retry.prompt(request.prompt.as_deref().unwrap_or_default());
            let (mut exchange, mut asked) = (retry.start(request.said.input()), 0);
            while let (Some(prompt), Some(model)) = (exchange.prompt(), &self.model) {
                asked += 1;
                let reply = match &self.run {
                    Some(run) => {
                        let question = exchange.question().unwrap_or_default();
                        run.answer(line, asked, &question, || model.ask(prompt))?
                    }
                    None => model.ask(prompt),
                };
                match reply {
                    Ok(reply) => exchange.reply(&reply),
                    Err(failure) => exchange.fail(&failure),
                }
            }
            Ok(self.ruling(exchange.finish().and_then(Outcome::gate)))
        })
    }

    fn judge<E>(
        &self,
        number: u64,
        line: &[u8],
        census: &mut Census,
        rule: impl FnOnce(&Request) -> Result<Ruling, E>,
    ) -> Result<Judged, E> {
        let is_shortened = line.len() as u64 > self.max_bytes;
        let row = match is_shortened {
            true => Err(format!(
                "the line is longer than {} bytes, so only its start is kept here; raise that with --max-bytes",
                self.max_bytes
            )),
            false => Row::parse(line),
        };
        let request = row.as_ref().map_err(String::clone).and_then(|row| self.request(row));
        let ruling = match &request {
            // No reply could mend that, so the model is not asked.
            Ok(request) if request.options.lacks_source() => Ruling::Unusable(format!(
                "the checks need a source, and the row has none in {}; name its field with --source-field",
                json!(self.source)
            )),
            Ok(request) if request.has_lost_source => Ruling::Unusable(format!(
                "the row has no source in {}, so its value cannot be checked",
                json!(self.source)
            )),
            Ok(request) => rule(request)?,
            Err(cause) => Ruling::Unusable(cause.clone()),
        };
        let id = request.as_ref().ok().map(|request| request.id);
        let kept = request.as_ref().map_or("", |request| &request.kept);
        let dead_letter = |outcome: String| match &row {
            Ok(row) => row.dead_letter(number, &outcome),
            Err(_) => row::unreadable(line, number, &outcome),
        };
        let (verdict, printed, report) = match &ruling {
            Ruling::Accepted { value, verdict, report } => {
                if self.run.is_some() {
                    census.count(value);
                }
                (
                    *verdict,
                    [r#"{"id":"#, id.unwrap_or("null"), kept, r#","value":"#, value, "}"].concat(),
                    Ok(report.as_ref()),
                )
            }
            Ruling::Refused(report) => (
                report.verdict,
                dead_letter(json_for_terminal(&report.to_json())),
                Ok(Some(report)),
            ),
            Ruling::Unusable(cause) => (
                Verdict::Reject,
                dead_letter(serde_json::to_string(&unusable(cause)).unwrap_or_default()),
                Err(&**cause),
            ),
        };
        let attempts = report.ok().flatten().map_or(&[][..], |report| &report.attempts);
        Ok(Judged {
            number,
            id: id.filter(|_| self.run.is_some()).map(str::to_owned),
            attempts: self.run.as_ref().and_then(|_| ledger::attempts(report)),
            verdict,
            printed,
            is_shortened,
            was_dead: row.as_ref().is_ok_and(Row::is_dead_letter),
            words: match &ruling {
                Ruling::Refused(report) if report.flag_for_words().is_some() => {
                    report.objections.iter().map(|objection| objection.rule).collect()
                }
                _ => Vec::new(),
            },
            has_source: request
                .as_ref()
                .ok()
                .map(|request| request.options.source_text().is_some() && !request.has_lost_source),
            retries: attempts.len().saturating_sub(1),
            failure: attempts
                .last()
                .filter(|last| last.report.is_none() || attempts.len() == 1)
                .and_then(|last| last.error.clone()),
        })
    }

    fn request<'a>(&'a self, row: &Row<'a>) -> Result<Request<'a>, String> {
        let lacks = |name: &str, flag| {
            format!("the row has no field {}; name another with {flag}", json!(name))
        };
        let mut options = Cow::Borrowed(&self.options);
        // A locale that is no string is some other program's field.
        let (source, locale) = (row.string(&self.source)?, row.string("locale").ok().flatten());
        let source = source.filter(|text| !text.trim().is_empty());
        let has_empty_field = row.has_field(&self.source) && self.options.source_text().is_none();
        let has_lost_source = source.is_none() && (self.needs_source || has_empty_field);
        if source.is_some() || locale.is_some() {
            let own = options.into_owned().for_row(source.as_deref(), locale.as_deref());
            options = Cow::Owned(own.map_err(|error| error.to_string())?);
        }
        let text_name = row.own_name(&self.text);
        let text = match row.get(&text_name)? {
            Some(object) if self.reads_responses && !object.starts_with('"') => Some(object.into()),
            _ => row.string(&text_name)?,
        };
        let read = |response: &str| {
            let response = options.read(response).map_err(|error| explain(&error));
            response.map(|response| Said::Response(Box::new(response)))
        };
        let (said, batch_id) = match text {
            Some(response) if self.reads_responses => (read(&response)?, None),
            Some(text) => (Said::Text(text), None),
            None => {
                let lacks_text =
                    || row.earlier_error().unwrap_or_else(|| lacks(&self.text, "--text"));
                (read(&row.response()?.ok_or_else(lacks_text)?)?, row.batch_id())
            }
        };
        let id_name = self.id.as_deref().or(batch_id).unwrap_or("id");
        let id = row.get(&row.own_name(id_name))?.ok_or_else(|| lacks(id_name, "--id"))?;
        let prompt = if self.model.is_some() { row.string("prompt")? } else { None };
        let member = |(field, start): &(String, String)| {
            Ok(start.clone()
                + &Formatter::compact().format(row.get(&row.own_name(field))?.unwrap_or("null")))
        };
        let kept = self.kept.iter().map(member).collect::<Result<_, String>>()?;
        Ok(Request { id, said, kept, options, prompt, has_lost_source })
    }

    fn ruling(&self, outcome: Result<Outcome, jmend::Error>) -> Ruling {
        match outcome {
            Ok(outcome) => {
                let needs_report = !outcome.attempts().is_empty()
                    || self.run.is_some() && outcome.records().next().is_some();
                let value = Formatter::compact().format(outcome.json());
                Ruling::Accepted {
                    value,
                    verdict: outcome.verdict(),
                    report: needs_report.then(|| outcome.report()),
                }
            }
            Err(error) => error
                .report()
                .cloned()
                .map_or_else(|| Ruling::Unusable(explain(&error)), Ruling::Refused),
        }
    }
}

/// A pointer's field is kept under its last step.
fn kept(fields: &[String]) -> Result<Vec<(String, String)>, Trouble> {
    let mut names = HashSet::from(["id".to_owned(), "value".to_owned()]);
    let each = fields.iter().map(|field| {
        let name = field
            .starts_with('/')
            .then(|| jmend::__private::segments(field).last())
            .flatten()
            .unwrap_or(field.clone());
        match names.insert(name.clone()) {
            true => Ok((field.clone(), format!(",{}:", json!(name)))),
            false => Err(Trouble::Usage(format!(
                "--keep {field} would give the accepted row a second {}",
                json!(name)
            ))),
        }
    });
    each.collect()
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
