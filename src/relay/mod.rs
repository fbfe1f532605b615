//! The gate between a client and its model server, with no I/O. The proxy only moves its bytes.
//!
//! Each event goes two ways. `attempt` hands it to the readers, and the format's `Rewriter` sends on
//! what is no call. At the end, `verdict` decides, and calls are written from what the gate read.

mod agent_step;
mod amend;
mod attempt;
mod cache;
mod capture;
mod formats;
mod hints;
mod outbox;
mod policy;
mod preview;
mod protocol;
mod request;
mod route;
mod stand_in;
mod text;
mod timeline;
mod verdict;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use bytes::Bytes;

pub use agent_step::AgentStep;
use outbox::{Framing, Outbox, is_fit_to_copy, on_one_line};
pub use policy::{Policy, Settings};
pub use preview::Preview;
pub use protocol::Fault;
use protocol::{Decisions, Protocol, Rewriter};
pub use route::Route;
pub use stand_in::{MOST_REFUSED_TURNS, STAND_IN};
use text::{HeldText, Hold, whole_texts};
use timeline::{Ready, Timeline};
pub use verdict::Ruling;
use verdict::{Decision, Finish, Outgoing};

use crate::calls::End;
use crate::calls::field::Field;
use crate::calls::frames::Framer;
use crate::calls::providers::detect::Event;
use crate::json::Tree;
use crate::provider::Provider;
use attempt::{Reading, Setting};
use request::Asked;
use verdict::Judged;

/// The statuses with which a server rejects a field that it does not know.
const REJECTIONS: [u16; 2] = [400, 422];

/// One request on its way: [`begin`](Self::begin) each attempt, [`feed`](Self::feed) it, and
/// [`end`](Self::end) it.
pub struct Relay {
    policy: Arc<Policy>,
    route: Route,
    asked: Asked,
    /// As the client sent it, and as it last went up if that differs.
    request: Bytes,
    amended: Option<Bytes>,
    /// The upstream has rejected the request that asked for usage.
    was_rejected: bool,
    rewriter: Box<dyn Rewriter>,
    out: Outbox,
    form: Form,
    framer: Framer,
    reading: Reading,
    /// All of a whole response, or the bytes of a stream that may yet go out as they came.
    body: Vec<u8>,
    /// A stream that nobody expects a call in goes out untouched, until it shows one.
    is_verbatim: bool,
    has_sent: bool,
    /// The last attempt that ended, which stands if no other can be had.
    last: Option<Ended>,
    /// For the log: about the request's schemas, and then about each attempt.
    pub warnings: Vec<String>,
    /// The verdicts of each attempt.
    pub attempts: Vec<Vec<Ruling>>,
    /// If the settings ask for them, each attempt with a refused call, as a file for `jmend calls`.
    pub captures: Vec<String>,
    /// What has become of them.
    pub fate: Fate,
    /// What the attempts cost whose usage the client never sees.
    pub discarded: Tokens,
}

/// As far as the upstream reported them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tokens {
    /// Those of the request.
    pub input: u64,
    /// Those of the reply.
    pub output: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Unknown,
    Whole,
    Stream,
}

struct Ended {
    choices: BTreeMap<u64, Judged>,
    broken: Option<Fault>,
    tokens: Tokens,
}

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

impl std::fmt::Debug for Relay {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Relay").finish_non_exhaustive()
    }
}

impl Relay {
    /// Reads the request, and compiles its schemas unless they are cached. `client` is its `User-Agent`.
    pub fn new(policy: Arc<Policy>, route: Route, client: &str, body: Bytes) -> Self {
        let mut warnings = Vec::new();
        let (asked, amended) = request::with_request(&body, |request, is_strict| {
            let asked = Asked::of(request, &body, &policy, &mut warnings);
            let asked = asked.on_route(request, route, client, &policy);
            let may_amend = is_strict && !policy.settings.observes;
            let amended =
                may_amend.then(|| amend::first_request(request, asked.adds_usage)).flatten();
            (Asked { adds_usage: asked.adds_usage && may_amend, ..asked }, amended)
        });
        Self {
            rewriter: (route.protocol.rewriter)(&asked),
            is_verbatim: asked.expects_nothing() && route.framing != Framing::List,
            request: body,
            amended: amended.map(Bytes::from),
            was_rejected: false,
            discarded: Tokens::default(),
            policy,
            route,
            asked,
            out: Outbox::new(route.framing),
            form: Form::Unknown,
            framer: Framer::default(),
            reading: Reading::default(),
            body: Vec::new(),
            has_sent: false,
            last: None,
            warnings,
            attempts: Vec::new(),
            captures: Vec::new(),
            fate: Fate::Open,
        }
    }

    /// The request to send, where that is not the client's own.
    pub fn amended(&self) -> Option<Bytes> {
        self.amended.clone()
    }

    /// Whether to send the request again after this error status, since the proxy's own field may
    /// have caused it.
    pub fn takes_back(&mut self, status: u16) -> bool {
        if !self.asked.adds_usage || !REJECTIONS.contains(&status) {
            return false;
        }
        (self.asked.adds_usage, self.was_rejected) = (false, true);
        let amend = |request: Field, _| amend::first_request(request, false);
        self.amended = request::with_request(&self.request, amend).map(Bytes::from);
        true
    }

    /// Whether the `body` of an error says that the server could not read the model's call. Such an
    /// answer is fed as an attempt like any other.
    pub fn is_parser_failure(body: &[u8]) -> bool {
        let is_one = |tree: Tree| {
            attempt::parser_failure(&Event::of(Field::new(tree.root()), false)).is_some()
        };
        request::parse(body).is_some_and(is_one)
    }

    /// The type of the stream that the client gets.
    pub fn content_type(&self) -> &'static str {
        self.route.framing.content_type()
    }

    /// Starts on a response. Unless its `content_type` or its route says that it is a stream, its bytes
    /// decide.
    pub fn begin(&mut self, content_type: &str) {
        let is_stream = match self.route.framing {
            Framing::Events => content_type.starts_with(self.content_type()),
            Framing::Lines => content_type.starts_with(self.content_type()) || self.asked.is_stream,
            Framing::List => true,
        };
        if std::mem::take(&mut self.was_rejected) {
            self.policy.rejects_usage.store(true, Ordering::Relaxed);
            self.warnings.push(hints::NO_USAGE.to_owned());
        }
        if let Some(Ended { tokens, .. }) = self.last.take() {
            self.discarded.input = self.discarded.input.saturating_add(tokens.input);
            self.discarded.output = self.discarded.output.saturating_add(tokens.output);
        }
        self.rewriter = (self.route.protocol.rewriter)(&self.asked);
        (self.framer, self.reading, self.body) = Default::default();
        self.out = Outbox::new(self.route.framing);
        self.form =
            if is_stream || self.form == Form::Stream { Form::Stream } else { Form::Unknown };
    }

    /// Takes the next bytes. If it fails, [`fail`](Self::fail) with that.
    pub fn feed(&mut self, chunk: &[u8]) -> Result<(), Fault> {
        if self.form == Form::Stream {
            self.feed_stream(chunk);
        } else {
            self.body.extend_from_slice(chunk);
        }
        if self.form == Form::Unknown {
            match chunk.iter().find(|byte| byte.is_ascii_graphic()) {
                Some(b'd' | b'e' | b'i' | b'r' | b':') => self.take_as_stream(),
                Some(_) => self.form = Form::Whole,
                None => {}
            }
        }
        let limit = self.policy.settings.max_held;
        match self.held_len() > limit {
            true => Err(Fault::refusal(format!(
                "the response needs more than the {limit} bytes of --max-held-bytes"
            ))),
            false => Ok(()),
        }
    }

    fn take_as_stream(&mut self) {
        self.form = Form::Stream;
        let body = std::mem::take(&mut self.body);
        self.feed_stream(&body);
    }

    fn feed_stream(&mut self, chunk: &[u8]) {
        let setting = Setting { route: self.route, asked: &self.asked };
        let Self { framer, reading, rewriter, out, .. } = self;
        let mut rest = chunk;
        while self.is_verbatim && !rest.is_empty() {
            let line;
            (line, rest) =
                rest.split_at(memchr::memchr(b'\n', rest).map_or(rest.len(), |at| at + 1));
            let sent = out.bytes.len();
            framer.feed(line, &mut |frame| reading.take(frame, &setting, &mut **rewriter, out));
            self.is_verbatim = !out.has_withheld;
            if self.is_verbatim {
                self.body.extend_from_slice(line);
                out.bytes.truncate(sent);
                let ends_event = out.framing == Framing::Lines && line.ends_with(b"\n")
                    || line.trim_ascii().is_empty();
                if framer.held_len() == 0 && ends_event {
                    out.bytes.append(&mut self.body);
                    out.has_spoken = true;
                }
            }
        }
        framer.feed(rest, &mut |frame| reading.take(frame, &setting, &mut **rewriter, out));
    }

    /// About how many bytes of the response it keeps.
    pub fn held_len(&self) -> usize {
        self.body.len() + self.unread_len() + self.reading.held
    }

    /// How many bytes wait for the end of their event, and will then be read at once.
    pub fn unread_len(&self) -> usize {
        self.framer.held_len()
    }

    /// Whether the client gets a stream.
    pub fn is_stream(&self) -> bool {
        self.form == Form::Stream
    }

    /// Whether the end signal has come, so that nothing more is worth a wait.
    pub fn is_over(&self) -> bool {
        self.reading.is_over()
    }

    /// Whether the rest of the response could only cost memory.
    pub fn has_had_enough(&self) -> bool {
        self.reading.has_too_many_calls(&self.asked)
    }

    /// Takes the bytes of the stream that may go out now. While another attempt may take its place,
    /// the start of a message waits for its first words.
    pub fn ready(&mut self) -> Vec<u8> {
        let waits = self.fate == Fate::Open && self.may_ask_again();
        let mut ready = if waits { Vec::new() } else { std::mem::take(&mut self.out.bytes) };
        ready.append(&mut self.out.signs_of_life);
        self.has_sent |= !ready.is_empty();
        ready
    }

    fn may_ask_again(&self) -> bool {
        let retries = self.attempts.len() - usize::from(self.last.is_some());
        !self.out.has_spoken && self.asked.can_be_repeated && retries < self.policy.settings.retries
    }

    /// Makes a sign of life [`ready`](Self::ready), if the client gets a stream.
    pub fn keep_alive(&mut self) {
        match self.form {
            // A real event would stand among the upstream's own, with a number that one of those has.
            Form::Stream
                if self.is_verbatim
                    && self.route.protocol.provider == Provider::OpenAiResponses =>
            {
                self.out.comment()
            }
            Form::Stream => self.rewriter.keep_alive(&mut self.out),
            _ => {}
        }
    }

    /// Ends the attempt. `broken` is why its connection ended early.
    pub fn end(&mut self, broken: Option<Fault>) -> Step {
        self.read_rest();
        let broken = broken.filter(|_| !self.reading.is_over());
        if broken.is_some() {
            self.reading.note(End::CutOff, "the connection broke".to_owned());
        }
        if !self.reading.is_known && !self.reading.has_failed {
            return self.end_unknown(broken);
        }
        let tokens = self.reading.tokens();
        let choices = match self.reading.judge(&self.asked) {
            Ok(choices) => choices,
            Err(fault) => return self.fail(fault),
        };
        self.attempts.push(choices.values().flat_map(|choice| choice.rulings.clone()).collect());
        let hint = |choice: &Judged| hints::on_text(&choice.response, &self.asked, &self.policy);
        self.warnings.extend(choices.values().filter_map(hint));
        if self.policy.settings.captures {
            self.captures
                .extend(choices.values().filter_map(|choice| capture::of(choice, &self.asked)));
        }
        self.last = Some(Ended { choices, broken, tokens });
        match self.retry() {
            Some(request) => {
                self.amended = Some(request.into());
                Step::Retry
            }
            None => self.conclude(),
        }
    }

    fn read_rest(&mut self) {
        if !self.is_stream() && self.asked.is_stream && Self::is_parser_failure(&self.body) {
            self.take_as_stream();
        }
        let setting = Setting { route: self.route, asked: &self.asked };
        let Self { framer, reading, rewriter, out, .. } = self;
        if self.form == Form::Stream {
            let sent = out.bytes.len();
            std::mem::take(framer)
                .finish(&mut |frame| reading.take(frame, &setting, &mut **rewriter, out));
            self.is_verbatim &= !out.has_withheld;
            if self.is_verbatim {
                out.bytes.truncate(sent);
                out.bytes.append(&mut self.body);
            }
        } else if let Some(tree) = request::parse(&self.body) {
            let event = Event::of(Field::new(tree.root()), false);
            reading.parser_failure = attempt::parser_failure(&event);
            if reading.parser_failure.is_none() {
                reading.read(event, &setting);
            } else {
                let blank = setting.route.protocol.blank;
                reading.read(Event::of(Field::new(Tree::new(blank).root()), false), &setting);
                self.body = blank.into();
            }
        }
    }

    fn end_unknown(&mut self, broken: Option<Fault>) -> Step {
        if let Some(fault) = broken {
            return self.fail(fault);
        }
        let is_for_other_service = self.is_verbatim && !self.asked.names_model;
        match self.form {
            Form::Stream if is_for_other_service => {
                self.fate = Fate::Passed;
                Step::Streamed
            }
            _ if is_for_other_service
                && (self.body.is_empty() || request::parse(&self.body).is_some()) =>
            {
                Step::Whole(std::mem::take(&mut self.body))
            }
            _ => {
                let start = self
                    .reading
                    .sample
                    .take()
                    .unwrap_or_else(|| crate::calls::providers::sample(&self.body, 120));
                let format = self.route.name();
                let cause =
                    format!("the upstream's answer is in no known format, where {format} is due");
                self.fail(Fault::new(502, cause).quoting(&start))
            }
        }
    }

    fn retry(&self) -> Option<Vec<u8>> {
        let choices = &self.last.as_ref()?.choices;
        let only = choices.values().next().filter(|_| choices.len() == 1)?;
        let is_worth_it = only.refusal().is_some()
            && only.response.end != End::Refused
            && !self.reading.has_failed
            && self.may_ask_again();
        let request = self.amended.as_ref().unwrap_or(&self.request);
        is_worth_it.then(|| amend::with_messages(request, &only.messages()))?
    }

    /// Ends with the last attempt that there is. It never gives a retry.
    pub fn conclude(&mut self) -> Step {
        let Some(Ended { choices, broken, .. }) = self.last.take() else {
            return self.fail(Fault::new(502, "the upstream gave no response"));
        };
        let decide = |(&index, choice): (&u64, &Judged)| {
            Ok((index, choice.decision(&self.asked, self.policy.settings.stands_in)?))
        };
        let decisions = match broken {
            _ if self.reading.has_failed => Ok(without_calls(&choices)),
            Some(fault) => Err(fault),
            None => choices.iter().map(decide).collect(),
        };
        let decisions = match decisions {
            Ok(decisions) => decisions,
            Err(fault) => {
                if self.is_stream() && !self.is_verbatim {
                    self.rewriter.release(&without_calls(&choices), false, &mut self.out);
                }
                return self.fail(fault);
            }
        };
        let has_calls = decisions.values().any(|decision| !decision.calls.is_empty());
        self.fate = match choices.values().any(|choice| choice.refusal().is_some()) {
            false => Fate::Passed,
            true if has_calls => Fate::StandIn,
            true => Fate::NoCall,
        };
        if !self.is_stream() {
            return Step::Whole(self.unstreamed_body(&decisions));
        }
        if !self.is_verbatim {
            let closes =
                has_calls || decisions.values().any(|decision| decision.finish != Finish::AsSent);
            self.rewriter.release(&decisions, closes, &mut self.out);
            if let Some(error) = self.reading.error.take() {
                self.rewriter.fail(error, &mut self.out);
            }
            self.rewriter.end(&decisions, &mut self.out);
            if self.reading.has_done {
                self.out.done();
            }
            self.out.close();
        }
        Step::Streamed
    }

    /// The upstream's own bytes, if they say just what would be written.
    fn unstreamed_body(&mut self, decisions: &Decisions) -> Vec<u8> {
        let body = std::mem::take(&mut self.body);
        let written = request::parse(&body).and_then(|tree| {
            let sent = Field::new(tree.root());
            let written = match self.reading.error.take() {
                Some(error) => error.to_json(),
                None => {
                    (self.route.protocol.rewrite_unstreamed)(sent, &self.asked, decisions).to_json()
                }
            };
            (!Tree::new(&written).equals(&tree)).then_some(written)
        });
        written.map_or(body, String::into_bytes)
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

fn without_calls(choices: &BTreeMap<u64, Judged>) -> Decisions {
    choices.iter().map(|(&index, choice)| (index, choice.without_calls())).collect()
}
