//! Gates a response, and asks again for as long as the relay says to.

use std::time::Duration;

use bytes::Bytes;
use hyper::Response;
use jmend::__private::relay::{Fault, Relay, Step};
use tokio::time::timeout;

use super::Session;
use super::feed::{decoder, feed, on_held};
use crate::coding::Decoder;
use crate::headers::{content_type, remove_of_bytes};
use crate::upstream::Answer;

/// How long to wait for the connection's own end after the end signal, so that it can be used again.
const GRACE: Duration = Duration::from_millis(250);

impl Session<'_, '_> {
    pub async fn gate(&mut self, response: Response<Answer>) -> Result<(), Fault> {
        let mut step = self.attempt(response).await;
        loop {
            step = match step {
                Step::Retry => self.retry().await,
                Step::Streamed => {
                    self.start_stream();
                    self.flush().await;
                    return Ok(());
                }
                Step::Whole(body) => {
                    self.client.start(std::mem::take(&mut self.head), Some(body.into()));
                    return Ok(());
                }
                Step::Failed(fault) => return Err(fault),
            };
        }
    }

    async fn retry(&mut self) -> Step {
        let response = async {
            let response = self.send_again().await?;
            self.admit_parser_failure(response).await
        };
        let cause = match response.await {
            Ok(response) if response.status().is_success() => return self.attempt(response).await,
            Ok(response) => response.status().to_string(),
            Err(fault) => fault.cause,
        };
        self.relay.warnings.push(format!("the retry failed: {cause}"));
        on_held(&mut self.relay, Relay::conclude)
    }

    async fn attempt(&mut self, response: Response<Answer>) -> Step {
        let (head, mut body) = response.into_parts();
        self.relay.begin(content_type(&head.headers));
        let decoder = decoder(&head.headers);
        self.head = Response::from_parts(head, ());
        remove_of_bytes(self.head.headers_mut());
        let fed = match decoder {
            Ok(decoder) => self.feed_all(&mut body, decoder).await,
            Err(fault) => Err(fault),
        };
        let (step, fault) = match fed {
            Err(fault) => (self.relay.fail(fault.clone()), Some(fault)),
            Ok(broken) => (on_held(&mut self.relay, |relay| relay.end(broken.clone())), broken),
        };
        // A step that has failed is reported as it is sent.
        if let Some(fault) = fault
            && !matches!(step, Step::Failed(_))
        {
            self.proxy.report(&fault);
        }
        step
    }

    /// Gives why the connection broke, if it did.
    async fn feed_all(
        &mut self,
        body: &mut Answer,
        mut decoder: Decoder,
    ) -> Result<Option<Fault>, Fault> {
        while !self.relay.has_had_enough() {
            match self.next_part(body).await {
                Ok(Some(part)) => feed(&mut self.relay, &mut decoder, &part, &mut self.room)?,
                Ok(None) => break,
                Err(broken) => return Ok(Some(broken)),
            }
            self.flush().await;
        }
        Ok(None)
    }

    async fn next_part(&mut self, body: &mut Answer) -> Result<Option<Bytes>, Fault> {
        let next = self.proxy.upstream.next_whenever(body);
        if !self.relay.is_over() {
            return self.wait(next).await;
        }
        // After the end signal, neither silence nor a broken connection is a fault.
        match timeout(GRACE, next).await {
            Ok(Ok(part)) => Ok(part),
            _ => Ok(None),
        }
    }
}
