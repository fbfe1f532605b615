//! A live value that comes in a provider's response: in its text, or as its one call.

use super::Live;
use super::event::{Event, Listener};
use super::received::Received;
use super::seek::Seeker;
use crate::calls::{Calls, Response};
use crate::outcome::Error;

/// The response that is being fed.
pub struct Followed {
    reader: Calls,
    source: Source,
    /// How much of the source has been shown.
    taken: usize,
}

/// Where the value being shown comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Text,
    /// The `revision` changes whenever the arguments do more than grow.
    Call {
        revision: u64,
    },
}

impl Live {
    /// Takes the next bytes of a provider's response. The value may be in its text, or be its one
    /// call, and [`finish`](Self::finish) heeds how it ended.
    pub fn feed_response(
        &mut self,
        chunk: &(impl AsRef<[u8]> + ?Sized),
        mut on_event: impl FnMut(Event),
    ) -> Result<(), Error> {
        self.follow(|reader| reader.feed(chunk), &mut on_event)
    }

    /// Like [`feed_response`](Self::feed_response), for one event that a client has already parsed,
    /// as JSON.
    pub fn feed_event(
        &mut self,
        json: &(impl AsRef<[u8]> + ?Sized),
        mut on_event: impl FnMut(Event),
    ) -> Result<(), Error> {
        self.follow(|reader| reader.feed_event(json), &mut on_event)
    }

    /// Ends the response that was fed, if any, for a look at it before [`end_with`](Self::end_with).
    pub fn take_response(&mut self) -> Result<Option<Response>, Error> {
        self.response.take().map(|followed| followed.reader.finish()).transpose()
    }

    fn follow(
        &mut self,
        feed: impl FnOnce(&mut Calls) -> Result<(), Error>,
        listener: Listener,
    ) -> Result<(), Error> {
        if self.response.is_none() && self.received.len() > 0 {
            return Err(Error::unknown_format("plain text came before its events".to_owned()));
        }
        let start =
            || Box::new(Followed { reader: self.options.reader(), source: Source::Text, taken: 0 });
        let mut followed = self.response.take().unwrap_or_else(start);
        let shown =
            feed(&mut followed.reader).and_then(|()| self.show_more(&mut followed, listener));
        self.response = Some(followed);
        shown
    }

    fn show_more(&mut self, followed: &mut Followed, listener: Listener) -> Result<(), Error> {
        let Followed { reader, source, taken } = followed;
        let text_has_value = *source == Source::Text && self.shown.starts_with('{');
        let (latest, all) = match reader.lone_arguments() {
            Some((arguments, revision)) if !text_has_value => {
                (Source::Call { revision }, arguments)
            }
            _ => {
                if *source != Source::Text {
                    // A second call has come, so that there is no one value.
                    return Ok(());
                }
                (Source::Text, reader.text())
            }
        };
        if *source != latest {
            *source = latest;
            *taken = 0;
            self.start_over();
        }
        let more = all.as_bytes().get(*taken..).unwrap_or_default();
        *taken = all.len();
        self.take(more, listener)
    }

    /// Forgets the input. What has been shown stays, until the next value revises it.
    fn start_over(&mut self) {
        self.received = Received::default();
        self.seeker = Seeker::new();
        self.reader = None;
        self.planner = self.options.syntax().planner();
    }
}
