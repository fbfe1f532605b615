//! A retry, one step at a time.

use std::fmt::{self, Display};

use super::join::CutList;
use super::{Retry, prompt};
use crate::gate::{Input, Options};
use crate::outcome::{Attempt, Error, Outcome, Report, Verdict};
use crate::rule::Rule;

const NOTHING_TO_GO_ON: &str = "the model was not asked again: with no --prompt and no source, it \
    could only make up what is missing";

type Repaired = Result<Outcome<'static>, Error>;

/// A retry in progress: take the [`prompt`](Self::prompt), give the [`reply`](Self::reply), and
/// [`finish`](Self::finish) once there is no prompt.
///
/// ```
/// let retry = jmend::Retry::new(jmend::Options::new()).prompt("Where is the Louvre?");
/// let mut exchange = retry.start(r#"{"city": "Par"#);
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
    /// The first reply came in a provider's response.
    expects_responses: bool,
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
    pub(super) fn new(retry: Retry, first: Input) -> Self {
        let mut exchange = Self {
            best: retry.options.repair(first.clone()).map(Outcome::into_owned),
            retry,
            attempts: Vec::new(),
            question: None,
            may_join: true,
            expects_responses: first.context.is_some(),
        };
        if let Some(report) =
            exchange.refusal(&exchange.best).filter(|_| exchange.retry.retries > 0)
        {
            exchange.attempts.push(Attempt::of(report.clone()));
            exchange.ask(first.text.to_vec(), report);
        }
        exchange
    }

    /// What to ask the model now. `None` once a reply passes, or no retry is left.
    pub fn prompt(&self) -> Option<&str> {
        self.question.as_ref().map(|question| question.prompt.as_str())
    }

    /// The same without the schema. A store of saved replies, which knows the schema, asks by this.
    pub fn question(&self) -> Option<String> {
        let Question { earlier, report, list, .. } = self.question.as_ref()?;
        Some(prompt::write(&self.retry, None, earlier, report, list.as_ref()))
    }

    /// Takes the model's answer to the prompt. If the first reply came in a provider's response, see
    /// [`Retry::or_plain_text`].
    pub fn reply(&mut self, reply: &(impl AsRef<[u8]> + ?Sized)) {
        #[cfg(feature = "calls")]
        if self.expects_responses {
            return match self.retry.options.read(reply) {
                Err(_) if self.retry.takes_plain_text => self.take(reply.into()),
                response => self.take_response(response),
            };
        }
        self.take(reply.into());
    }

    /// Takes an answer that is known to be a provider's response, whatever the first reply was.
    #[cfg(feature = "calls")]
    pub fn reply_in_response(&mut self, reply: &(impl AsRef<[u8]> + ?Sized)) {
        self.take_response(self.retry.options.read(reply));
    }

    #[cfg(feature = "calls")]
    fn take_response(&mut self, response: Result<crate::calls::Response, Error>) {
        match response {
            Ok(response) => self.take((&response).into()),
            Err(error) => {
                let Some(Question { earlier, report, .. }) = self.question.take() else { return };
                self.attempts.push(Attempt::failed(&error));
                self.ask(earlier, report);
            }
        }
    }

    fn take(&mut self, reply: Input) {
        let Some(Question { earlier, report, list, .. }) = self.question.take() else { return };
        let (own, next, text) = match &list {
            Some(list) => self.continue_list(list, reply),
            None => {
                let text = reply.text.to_vec();
                let next = self.retry.options.repair(reply).map(Outcome::into_owned);
                (attempt(&next), Some(next), text)
            }
        };
        self.attempts.push(own);
        let Some(next) = next.filter(|next| next.is_ok() || self.refusal(next).is_some()) else {
            self.may_join = false;
            return self.ask(earlier, report);
        };
        let (next_report, has_value) = (self.refusal(&next), next.is_ok());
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

    /// Gives the first outcome that passes, or else the last that has a value. Its report lists each
    /// attempt. It is not gated yet.
    pub fn finish(self) -> Result<Outcome<'static>, Error> {
        match self.best {
            Ok(outcome) => Ok(outcome.with_attempts(self.attempts)),
            Err(error) => Err(error.with_attempts(self.attempts)),
        }
    }

    fn ask(&mut self, earlier: Vec<u8>, report: Report) {
        let Retry { options, retries, prompt, is_best_effort, .. } = &self.retry;
        if self.attempts.len() > *retries {
            return;
        }
        if prompt.is_none() && options.source_text().is_none() && lacks_content(&report) {
            if let Some(last) = self.attempts.last_mut() {
                last.error.get_or_insert(NOTHING_TO_GO_ON.to_owned());
            }
            return;
        }
        let joins = self.may_join && (*is_best_effort || options.trusts(Rule::JoinedRetry));
        let list =
            joins.then(|| CutList::find(&self.options_for_parts(), &earlier, &report)).flatten();
        let schema = options.schema_text();
        let prompt = prompt::write(&self.retry, schema, &earlier, &report, list.as_ref());
        self.question = Some(Question { earlier, report, list, prompt });
    }

    /// Why the gate would refuse it, if that is worth a retry.
    fn refusal(&self, repaired: &Repaired) -> Option<Report> {
        let is_wanted = |rule: Rule| {
            rule == Rule::JoinedRetry || self.retry.is_best_effort && rule.drops_words()
        };
        match repaired {
            Ok(outcome) if outcome.is_accepted() => None,
            Ok(outcome) => Some(Report::withheld(outcome))
                .filter(|report| !report.objections.iter().all(|each| is_wanted(each.rule))),
            Err(error) => error.report().cloned(),
        }
    }

    /// For the parts of a list, which meet the schema only once they are joined.
    fn options_for_parts(&self) -> Options {
        let options = self.retry.options.syntax_only();
        if self.retry.is_best_effort { options.allow_words() } else { options }
    }

    /// A reply that was asked for as the rest of a list is never the value by itself.
    fn continue_list(&self, list: &CutList, reply: Input) -> (Attempt, Option<Repaired>, Vec<u8>) {
        let options = &self.retry.options;
        let findings = reply.context.as_ref().map(|context| context.findings.clone());
        let rest = self.options_for_parts().repair(reply).map(Outcome::into_owned);
        let mut own = attempt(&rest);
        let Some((joined, seam)) = rest.ok().and_then(|rest| list.join(&rest)) else {
            own.error.get_or_insert("the reply does not continue the list".to_owned());
            return (own, None, Vec::new());
        };
        let next = options.repair(&joined).map(|mut outcome| {
            outcome.add_findings(findings.unwrap_or_default());
            outcome.into_owned().with_join(seam)
        });
        (own, Some(next), joined.into_bytes())
    }
}

/// Whether mending the reply takes something that it does not hold.
fn lacks_content(report: &Report) -> bool {
    let mut objections = report.objections.iter();
    report.verdict == Verdict::Reject
        || !report.complete
        || objections.any(|each| each.lacked_key.is_some() || each.rule.is_omission())
}

fn attempt(repaired: &Repaired) -> Attempt {
    match repaired {
        Ok(outcome) => Attempt::of(Report::withheld(outcome)),
        Err(error) => error.report().cloned().map_or_else(|| Attempt::failed(error), Attempt::of),
    }
}
