//! A retry, one step at a time.

use std::fmt::{self, Display};

use super::join::CutList;
use super::{Retry, prompt};
use crate::entry::reply::{Reading, Reply};
use crate::outcome::{Attempt, Error, Outcome, Report};
use crate::rule::Rule;

type Repaired = Result<Outcome<'static>, Error>;

/// A retry in progress: take the [`prompt`](Self::prompt), give the [`reply`](Self::reply), and
/// [`finish`](Self::finish) once there is no prompt.
///
/// ```
/// let mut exchange = jmend::Retry::new(jmend::Options::new()).start(r#"{"city": "Par"#);
/// while let Some(prompt) = exchange.prompt() {
///     assert!(prompt.contains("cut off at /city"));
///     exchange.reply(r#"{"city": "Paris"}"#);
/// }
/// assert_eq!(exchange.finish()?.gate()?.json(), r#"{"city": "Paris"}"#);
/// # Ok::<(), jmend::Error>(())
/// ```
pub struct Exchange {
    retry: Retry,
    best: Repaired,
    attempts: Vec<Attempt>,
    question: Option<Question>,
    may_join: bool,
    /// How a reply that is a whole response is read.
    pub(crate) responses: Option<Reading>,
    pub(crate) gates: bool,
}

struct Question {
    /// The reply that is to be mended, and what is wrong with it.
    earlier: Vec<u8>,
    report: Report,
    list: Option<CutList>,
    prompt: String,
}

impl fmt::Debug for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exchange").finish_non_exhaustive()
    }
}

impl Exchange {
    pub(crate) fn new(retry: Retry, first: &Reply) -> Self {
        let (best, context) =
            (first.repair(&retry.options).map(Outcome::into_owned), first.context.as_ref());
        // With nothing to go on, a model could only make a value up.
        let is_blind = retry.prompt.is_none()
            && retry.options.source_text().is_none()
            && (context.is_some_and(|context| context.is_declined)
                || first.text().trim_ascii().is_empty());
        let report = (retry.retries > 0 && !is_blind).then(|| refusal(&best)).flatten();
        let responses = context.and_then(|context| context.reading);
        let attempts = Vec::from_iter(report.clone().map(Attempt::of));
        let mut exchange =
            Self { retry, best, attempts, question: None, may_join: true, responses, gates: false };
        report.into_iter().for_each(|report| exchange.ask(first.text().to_vec(), report));
        exchange
    }

    /// What to ask the model now. `None` once a reply passes, or no retry is left.
    pub fn prompt(&self) -> Option<&str> {
        self.question.as_ref().map(|question| question.prompt.as_str())
    }

    /// Takes the model's answer to the prompt. If the first reply came in a provider's response,
    /// this one may too.
    pub fn reply(&mut self, reply: &(impl AsRef<[u8]> + ?Sized)) {
        let Some(Question { earlier, report, list, .. }) = self.question.take() else { return };
        let reply = self.read(reply.as_ref());
        let (own, next, text) = match &list {
            Some(list) => self.continue_list(list, &reply),
            None => {
                let next = reply.repair(&self.retry.options).map(Outcome::into_owned);
                (attempt(&next), Some(next), reply.text.into_owned())
            }
        };
        self.attempts.push(own);
        let Some(next) = next.filter(|next| next.is_ok() || refusal(next).is_some()) else {
            self.may_join = false;
            return self.ask(earlier, report);
        };
        let (next_report, has_value) = (refusal(&next), next.is_ok());
        if has_value || self.best.is_err() {
            self.best = next;
        }
        match next_report {
            None => {}
            // A reply with no value leaves the earlier one as the thing to mend.
            Some(_) if !has_value && self.best.is_ok() => self.ask(earlier, report),
            Some(next_report) => self.ask(text, next_report),
        }
    }

    /// Notes that the prompt got no answer. Nothing more is asked.
    pub fn fail(&mut self, cause: &dyn Display) {
        self.attempts.extend(self.question.take().map(|_| Attempt::failed(cause)));
    }

    /// The reply that the result's spans refer to, if any had a value.
    pub fn input(&self) -> Option<&[u8]> {
        self.best.as_ref().ok().map(Outcome::input)
    }

    /// Gives the first outcome that passes, or else the last that has a value. Its report lists each
    /// attempt. It is gated only if it was started for execution.
    pub fn finish(self) -> Result<Outcome<'static>, Error> {
        match self.best {
            Ok(outcome) if self.gates => outcome.with_attempts(self.attempts).gate(),
            Ok(outcome) => Ok(outcome.with_attempts(self.attempts)),
            Err(error) => Err(error.with_attempts(self.attempts)),
        }
    }

    fn ask(&mut self, earlier: Vec<u8>, report: Report) {
        let Retry { options, retries, is_best_effort, .. } = &self.retry;
        if self.attempts.len() <= *retries {
            let joins = self.may_join && (*is_best_effort || options.trusts(Rule::JoinedRetry));
            let list = joins.then(|| CutList::find(options, &earlier, &report)).flatten();
            let prompt = prompt::write(&self.retry, &earlier, &report, list.as_ref());
            self.question = Some(Question { earlier, report, list, prompt });
        }
    }

    fn read<'a>(&self, reply: &'a [u8]) -> Reply<'a> {
        let response = self
            .responses
            .and_then(|(read, prefers_call)| read(reply, &self.retry.options, prefers_call));
        response.unwrap_or_else(|| Reply::new(reply))
    }

    /// A reply that was asked for as the rest of a list is never the value by itself.
    fn continue_list(&self, list: &CutList, reply: &Reply) -> (Attempt, Option<Repaired>, Vec<u8>) {
        let options = &self.retry.options;
        let rest = reply.repair(&options.syntax_only()).map(Outcome::into_owned);
        let mut own = attempt(&rest);
        let Some((joined, seam)) = rest.ok().and_then(|rest| list.join(&rest)) else {
            own.error.get_or_insert("the reply does not continue the list".to_owned());
            return (own, None, Vec::new());
        };
        let next = options.repair(&joined).map(|mut outcome| {
            outcome.add_findings(reply.context.iter().flat_map(|context| context.findings.clone()));
            outcome.into_owned().with_join(seam)
        });
        (own, Some(next), joined.into_bytes())
    }
}

/// Why the gate would refuse it, if a model can do something about that.
fn refusal(repaired: &Repaired) -> Option<Report> {
    match repaired {
        Ok(outcome) if outcome.verdict().is_accepted() => None,
        Ok(outcome) => Some(Report::withheld(outcome)).filter(|report| !is_only_joined(report)),
        Err(error) => error.report().cloned(),
    }
}

fn is_only_joined(report: &Report) -> bool {
    report.objections.iter().all(|objection| objection.rule == Rule::JoinedRetry)
}

fn attempt(repaired: &Repaired) -> Attempt {
    match repaired {
        Ok(outcome) => Attempt::of(Report::withheld(outcome)),
        Err(error) => error.report().cloned().map_or_else(|| Attempt::failed(error), Attempt::of),
    }
}
