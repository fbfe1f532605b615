//! Ends an attempt: asks again, or gives the client the calls that pass, a stand-in or an error.

use super::attempt::{SAMPLE_LEN, Tokens};
use super::protocol::{Decisions, OpenBlocks};
use super::verdict::{Choices, Finish, OnRefusal};
use super::{Fault, Relay, amend, capture, hints, request};
use crate::calls::End;
use crate::calls::field::Field;
use crate::calls::providers::sample;
use crate::json::Tree;

/// What follows an attempt.
#[derive(Debug)]
pub enum Step {
    /// Send the [`amended`](Relay::amended) request. If that fails, [`conclude`](Relay::conclude).
    Retry,
    /// The stream's last bytes are [`ready`](Relay::ready).
    Streamed,
    /// The body of a whole response.
    Whole(Vec<u8>),
    /// Nothing was sent, so the error can have its own status.
    Failed(Fault),
}

/// What the client got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// No verdict is final.
    Open,
    /// All that the last attempt held.
    Passed,
    /// A stand-in call.
    StandIn,
    /// An ending with no call.
    NoCall,
    /// An error.
    Error,
}

/// An attempt that has been judged.
pub struct Ended {
    choices: Choices,
    /// Why its connection ended early.
    broken: Option<Fault>,
    pub tokens: Tokens,
}

impl Relay {
    /// Ends the attempt. `broken` is why its connection ended early.
    pub fn end(&mut self, broken: Option<Fault>) -> Step {
        self.read_rest();
        // A connection that breaks after the end signal has lost nothing.
        let broken = if self.reading.is_over() { None } else { broken };
        if broken.is_some() {
            self.reading.note(End::CutOff, "the connection broke".to_owned());
        }
        if !self.reading.is_known && !self.reading.has_failed {
            return match broken {
                Some(fault) => self.fail(fault),
                None => self.end_in_unknown_format(),
            };
        }
        let tokens = self.reading.tokens();
        let choices = match self.reading.judge(&self.asked) {
            Ok(choices) => choices,
            Err(fault) => return self.fail(fault),
        };
        self.log(&choices);
        self.last = Some(Ended { choices, broken, tokens });
        match self.request_for_retry() {
            Some(request) => {
                self.amended = Some(request.into());
                Step::Retry
            }
            None => self.conclude(),
        }
    }

    fn log(&mut self, choices: &Choices) {
        self.attempts.push(choices.values().flat_map(|choice| choice.rulings.clone()).collect());
        for choice in choices.values() {
            self.warnings.extend(hints::on_text(&choice.response, &self.asked, &self.policy));
            if self.policy.settings.captures {
                self.captures.extend(capture::of(choice, &self.asked));
            }
        }
    }

    fn end_in_unknown_format(&mut self) -> Step {
        // OpenAI's threads have a `/messages` too, which takes `{"role": "user"}` and no model.
        let is_for_other_service = self.is_verbatim && !self.asked.names_model;
        if is_for_other_service {
            if self.is_stream() {
                self.fate = Fate::Passed;
                return Step::Streamed;
            }
            if self.body.is_empty() || request::parse(&self.body).is_some() {
                return Step::Whole(std::mem::take(&mut self.body));
            }
        }
        let start = self.reading.sample.take().unwrap_or_else(|| sample(&self.body, SAMPLE_LEN));
        let format = self.route.name();
        let cause = format!("the upstream's answer is in no known format, where {format} is due");
        self.fail(Fault::new(502, cause).quoting(&start))
    }

    /// The request with the refused turn and its feedback added, if it is worth asking again.
    fn request_for_retry(&self) -> Option<Vec<u8>> {
        let choices = &self.last.as_ref()?.choices;
        if choices.len() != 1 {
            return None;
        }
        let choice = choices.values().next()?;
        // Feedback mends neither a provider's own refusal nor a server's failure.
        let is_mendable = choice.response.end != End::Refused && !self.reading.has_failed;
        if choice.refusal().is_none() || !is_mendable || !self.may_ask_again() {
            return None;
        }
        let request = self.amended.as_ref().unwrap_or(&self.request);
        amend::with_messages(request, &choice.messages())
    }

    /// Ends with the last attempt that there is. It never gives a retry.
    pub fn conclude(&mut self) -> Step {
        let Some(Ended { choices, broken, .. }) = self.last.take() else {
            return self.fail(Fault::new(502, "the upstream gave no response"));
        };
        let decisions = match self.decide(&choices, broken) {
            Ok(decisions) => decisions,
            Err(fault) => {
                // The text that waited still goes out, before the error.
                if self.is_stream() && !self.is_verbatim {
                    let decisions = without_calls(&choices);
                    self.rewriter.release(&decisions, OpenBlocks::Leave, &mut self.out);
                }
                return self.fail(fault);
            }
        };
        self.fate = fate_of(&choices, &decisions);
        if !self.is_stream() {
            return Step::Whole(self.unstreamed_body(&decisions));
        }
        if !self.is_verbatim {
            self.end_stream(&decisions);
        }
        Step::Streamed
    }

    fn decide(&self, choices: &Choices, broken: Option<Fault>) -> Result<Decisions, Fault> {
        // The upstream's own error goes to the client, in place of one of ours.
        if self.reading.has_failed {
            return Ok(without_calls(choices));
        }
        if let Some(fault) = broken {
            return Err(fault);
        }
        let on_refusal =
            if self.policy.settings.stands_in { OnRefusal::StandIn } else { OnRefusal::EndTurn };
        let mut decisions = Decisions::new();
        for (&index, choice) in choices {
            decisions.insert(index, choice.decision(&self.asked, on_refusal)?);
        }
        Ok(decisions)
    }

    fn end_stream(&mut self, decisions: &Decisions) {
        let has_new_finish = decisions.values().any(|decision| decision.finish != Finish::AsSent);
        let open_blocks = if has_calls(decisions) || has_new_finish {
            OpenBlocks::Close
        } else {
            OpenBlocks::Leave
        };
        self.rewriter.release(decisions, open_blocks, &mut self.out);
        if let Some(error) = self.reading.error.take() {
            self.rewriter.fail(error, &mut self.out);
        }
        self.rewriter.end(decisions, &mut self.out);
        if self.reading.has_done {
            self.out.done();
        }
        self.out.close();
    }

    /// The response written again, or the upstream's own bytes if they say just the same.
    fn unstreamed_body(&mut self, decisions: &Decisions) -> Vec<u8> {
        let body = std::mem::take(&mut self.body);
        let Some(tree) = request::parse(&body) else { return body };
        let rewrite = self.route.protocol.rewrite_unstreamed;
        let written = match self.reading.error.take() {
            Some(error) => error.to_json(),
            None => rewrite(Field::new(tree.root()), decisions).to_json(),
        };
        if Tree::new(&written).equals(&tree) { body } else { written.into_bytes() }
    }

    /// Ends with an error of the proxy's own.
    pub fn fail(&mut self, fault: Fault) -> Step {
        self.fate = Fate::Error;
        if !self.has_sent && !self.out.has_spoken {
            self.out.bytes.clear();
            return Step::Failed(fault);
        }
        self.rewriter.fail((self.route.protocol.error)(&fault), &mut self.out);
        self.out.close();
        Step::Streamed
    }
}

fn fate_of(choices: &Choices, decisions: &Decisions) -> Fate {
    if choices.values().all(|choice| choice.refusal().is_none()) {
        Fate::Passed
    } else if has_calls(decisions) {
        Fate::StandIn
    } else {
        Fate::NoCall
    }
}

fn has_calls(decisions: &Decisions) -> bool {
    decisions.values().any(|decision| !decision.calls.is_empty())
}

fn without_calls(choices: &Choices) -> Decisions {
    choices.iter().map(|(&index, choice)| (index, choice.without_calls())).collect()
}
