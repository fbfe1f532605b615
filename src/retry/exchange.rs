//! A retry, one step at a time.

use std::fmt::{self, Display};

use super::join::{CutList, Joined};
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
    /// The last reply that had a value, or else the last error.
    best: Repaired,
    attempts: Vec<Attempt>,
    question: Option<Question>,
    /// The rest of a cut list may be asked for. That stops once a reply was of no use.
    may_join: bool,
    /// The first reply came in a provider's response.
    expects_responses: bool,
}

struct Question {
    /// The reply that is to be mended.
    earlier: Vec<u8>,
    /// What is wrong with that reply.
    report: Report,
    /// Its cut list, if only the rest of that is asked for.
    list: Option<CutList>,
    prompt: String,
}

/// What a reply amounts to: its own text, or a list joined with it.
struct Answer {
    text: Vec<u8>,
    repaired: Repaired,
}

impl Answer {
    /// An input that passed a limit has no verdict, and so no feedback.
    fn has_verdict(&self) -> bool {
        match &self.repaired {
            Ok(_) => true,
            Err(error) => error.report().is_some(),
        }
    }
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
        if exchange.retry.retries > 0
            && let Some(report) = exchange.refusal(&exchange.best)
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

    /// The prompt without the schema. A store of saved replies, which knows the schema, asks by this.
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
        let answer = match &list {
            Some(list) => self.take_rest(list, reply),
            None => Some(self.take_whole(reply)),
        };
        let Some(Answer { text, repaired }) = answer.filter(Answer::has_verdict) else {
            self.may_join = false;
            return self.ask(earlier, report);
        };
        let refusal = self.refusal(&repaired);
        // A reply with no value leaves the earlier one as the thing to mend.
        let is_worse = repaired.is_err() && self.best.is_ok();
        if is_worse {
            return self.ask(earlier, report);
        }
        self.best = repaired;
        if let Some(report) = refusal {
            self.ask(text, report);
        }
    }

    fn take_whole(&mut self, reply: Input) -> Answer {
        let text = reply.text.to_vec();
        let repaired = self.retry.options.repair(reply).map(Outcome::into_owned);
        self.attempts.push(attempt(&repaired));
        Answer { text, repaired }
    }

    /// A reply that was asked for as the rest of a list is never the value by itself. `None` if it
    /// cannot be joined.
    fn take_rest(&mut self, list: &CutList, reply: Input) -> Option<Answer> {
        let findings = reply.context.as_ref().map(|context| context.findings.clone());
        let rest = self.options_for_parts().repair(reply).map(Outcome::into_owned);
        let mut own = attempt(&rest);
        let joined = rest.ok().and_then(|rest| list.join(&rest));
        if joined.is_none() {
            own.error.get_or_insert("the reply does not continue the list".to_owned());
        }
        self.attempts.push(own);
        let Joined { text, seam } = joined?;
        let repaired = self.retry.options.repair(&text).map(|mut outcome| {
            outcome.add_findings(findings.unwrap_or_default());
            outcome.into_owned().with_join(seam)
        });
        Some(Answer { text: text.into_bytes(), repaired })
    }

    /// Notes that the prompt got no answer. Nothing more is asked.
    pub fn fail(&mut self, cause: &dyn Display) {
        if self.question.take().is_some() {
            self.attempts.push(Attempt::failed(cause));
        }
    }

    /// Gives the first outcome that passes, or else the last that has a value. Its report lists each
    /// attempt. It is not gated yet.
    pub fn finish(self) -> Result<Outcome<'static>, Error> {
        match self.best {
            Ok(outcome) => Ok(outcome.with_attempts(self.attempts)),
            Err(error) => Err(error.with_attempts(self.attempts)),
        }
    }

    /// Sets the next question, unless no retry is left or the model could only make something up.
    fn ask(&mut self, earlier: Vec<u8>, report: Report) {
        let Retry { options, retries, prompt, is_best_effort, .. } = &self.retry;
        if self.attempts.len() > *retries {
            return;
        }
        let has_context = prompt.is_some() || options.source_text().is_some();
        if !has_context && lacks_content(&report) {
            if let Some(last) = self.attempts.last_mut() {
                last.error.get_or_insert(NOTHING_TO_GO_ON.to_owned());
            }
            return;
        }
        let joins = self.may_join && (*is_best_effort || options.trusts(Rule::JoinedRetry));
        let list =
            if joins { CutList::find(&self.options_for_parts(), &earlier, &report) } else { None };
        let schema = options.schema_text();
        let prompt = prompt::write(&self.retry, schema, &earlier, &report, list.as_ref());
        self.question = Some(Question { earlier, report, list, prompt });
    }

    /// Why the gate would refuse it, if that is worth a retry.
    fn refusal(&self, repaired: &Repaired) -> Option<Report> {
        let is_tolerated = |rule: Rule| {
            rule == Rule::JoinedRetry || (self.retry.is_best_effort && rule.drops_words())
        };
        match repaired {
            Ok(outcome) if outcome.is_accepted() => None,
            Ok(outcome) => {
                let report = Report::withheld(outcome);
                let is_worth_it = report.objections.iter().any(|each| !is_tolerated(each.rule));
                is_worth_it.then_some(report)
            }
            Err(error) => error.report().cloned(),
        }
    }

    /// The options for the parts of a list, which meet the schema only once they are joined.
    fn options_for_parts(&self) -> Options {
        let options = self.retry.options.syntax_only();
        if self.retry.is_best_effort { options.allow_words() } else { options }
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
        Err(error) => match error.report() {
            Some(report) => Attempt::of(report.clone()),
            None => Attempt::failed(error),
        },
    }
}
