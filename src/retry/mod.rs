//! Asks the model again, with the exact fault, until its reply passes.

mod join;
mod prompt;

use std::fmt::Display;

use crate::inspect::Finding;
use crate::options::Options;
use crate::outcome::Error;
use crate::outcome::{Attempt, Outcome, Report};
use crate::rule::Rule;
use join::CutList;

/// Repairs a reply, and asks for another through your own client while the gate would refuse it.
///
/// ```
/// let ask = |prompt: &str| {
///     assert!(prompt.contains("cut off at /city"));
///     Ok::<_, std::io::Error>(r#"{"city": "Paris"}"#)
/// };
/// let outcome = jmend::Retry::new(jmend::Options::new()).run(r#"{"city": "Par"#, ask)?.gate()?;
/// assert_eq!((outcome.json(), outcome.report().attempts.len()), (r#"{"city": "Paris"}"#, 2));
/// # Ok::<(), jmend::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Retry {
    options: Options,
    retries: usize,
    prompt: Option<String>,
    is_best_effort: bool,
    /// What the provider said of the first reply's end.
    pub(crate) ending: Option<Finding>,
    /// The first reply declines, and so says nothing of the task.
    pub(crate) is_declined: bool,
}

type Repaired = Result<Outcome<'static>, Error>;

impl Retry {
    /// Asks at most once more, and holds each reply to `options`.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            retries: 1,
            prompt: None,
            is_best_effort: false,
            ending: None,
            is_declined: false,
        }
    }

    /// How many more times to ask, at most.
    #[must_use]
    pub fn retries(self, retries: usize) -> Self {
        Self { retries, ..self }
    }

    /// The prompt that the first reply answered. Each new prompt starts with it.
    #[must_use]
    pub fn prompt(self, prompt: impl Into<String>) -> Self {
        Self { prompt: Some(prompt.into()), ..self }
    }

    /// For a result that will not be gated: asks only for the rest of a cut list, and joins the
    /// parts. Otherwise that is done only if the options allow [`Rule::JoinedRetry`].
    #[must_use]
    pub fn best_effort(self) -> Self {
        Self { is_best_effort: true, ..self }
    }

    /// Gives the first outcome that passes, or else the last that has a value. It is not gated yet.
    ///
    /// `ask` takes a prompt and gives the model's reply. If it fails, nothing more is asked. The
    /// report of the result lists each attempt, and any such failure.
    pub fn run<R: AsRef<[u8]>, E: Display>(
        &self,
        reply: &(impl AsRef<[u8]> + ?Sized),
        mut ask: impl FnMut(&str) -> Result<R, E>,
    ) -> Result<Outcome<'static>, Error> {
        let mut best = repair(&self.options, reply.as_ref(), self.ending.clone());
        // With nothing to go on, a model could only make a value up.
        let is_blind = self.prompt.is_none()
            && self.options.source_text().is_none()
            && (self.is_declined || reply.as_ref().trim_ascii().is_empty());
        let Some(first) = refusal(&best).filter(|_| self.retries > 0 && !is_blind) else {
            return best;
        };
        let mut attempts = vec![Attempt::of(first.clone())];
        let (mut earlier, mut report, mut may_join) = (reply.as_ref().to_vec(), first, true);

        for _ in 0..self.retries {
            let joins = may_join && (self.is_best_effort || self.options.trusts(Rule::JoinedRetry));
            let list = joins.then(|| CutList::find(&self.options, &earlier, &report)).flatten();
            let prompt = prompt::write(self, &earlier, &report, list.as_ref());
            let reply = match ask(&prompt) {
                Ok(reply) => reply.as_ref().to_vec(),
                Err(failure) => {
                    attempts.push(Attempt::failed(&failure));
                    break;
                }
            };
            let (own, next, text) = match &list {
                Some(list) => self.continue_list(list, reply),
                None => {
                    let next = repair(&self.options, &reply, None);
                    (attempt(&next), Some(next), reply)
                }
            };
            attempts.push(own);
            let Some(next) = next.filter(|next| next.is_ok() || refusal(next).is_some()) else {
                may_join = false;
                continue;
            };
            let next_report = refusal(&next);
            let has_value = next.is_ok();
            if has_value || best.is_err() {
                best = next;
            }
            match next_report {
                None => break,
                // A reply with no value leaves the earlier one as the thing to mend.
                Some(_) if !has_value && best.is_ok() => {}
                Some(next_report) => (earlier, report) = (text, next_report),
            }
        }
        match best {
            Ok(outcome) => Ok(outcome.with_attempts(attempts)),
            Err(error) => Err(error.with_attempts(attempts)),
        }
    }

    /// A reply that was asked for as the rest of a list is never the value by itself.
    fn continue_list(
        &self,
        list: &CutList,
        reply: Vec<u8>,
    ) -> (Attempt, Option<Repaired>, Vec<u8>) {
        let rest = repair(&self.options.syntax_only(), &reply, None);
        let mut own = attempt(&rest);
        let Some((joined, seam)) = rest.ok().and_then(|rest| list.join(&rest)) else {
            own.error.get_or_insert("the reply does not continue the list".to_owned());
            return (own, None, reply);
        };
        let next =
            repair(&self.options, joined.as_bytes(), None).map(|outcome| outcome.with_join(seam));
        (own, Some(next), joined.into_bytes())
    }
}

fn repair(options: &Options, reply: &[u8], ending: Option<Finding>) -> Repaired {
    options.repair_ended(reply, ending).map(Outcome::into_owned)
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
