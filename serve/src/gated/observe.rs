//! `--observe`: the response goes on as it is, and the relay only reads along.

use hyper::Response;
use jmend::__private::relay::Fault;

use super::Session;
use super::feed::{decoder, feed, on_held};
use crate::headers::content_type;
use crate::upstream::Answer;

impl Session<'_, '_> {
    pub async fn observe(&mut self, response: Response<Answer>) -> Result<(), Fault> {
        let Self { relay, room, .. } = self;
        // The first fault takes the decoder's place, and ends the reading.
        let mut reading = decoder(response.headers());
        relay.begin(content_type(response.headers()));
        let see = |part: &[u8]| {
            if let Ok(decoder) = &mut reading
                && let Err(fault) = feed(relay, decoder, part, room)
            {
                reading = Err(fault);
            }
            // What the relay would have sent is thrown away.
            relay.ready();
        };
        let copied = self.client.copy(response, &self.proxy.upstream, see).await;
        match reading {
            Ok(_) => drop(on_held(relay, |relay| relay.end(copied.clone().err()))),
            Err(fault) => relay.warnings.push(format!("not observed: {}", fault.cause)),
        }
        copied
    }

    /// An agent hangs up as soon as it has the end signal, which may be before the connection's end.
    /// That drops `observe` before it has judged the reply.
    pub fn finish_observing(&mut self) {
        let may_be_whole = self.relay.is_over() || !self.relay.is_stream();
        if may_be_whole && self.relay.attempts.is_empty() {
            on_held(&mut self.relay, |relay| relay.end(None));
        }
    }
}
