//! Hints for the log, about what the proxy could not judge.

use std::sync::atomic::Ordering;

use super::Policy;
use super::request::Asked;
use crate::calls::{LeftAsText, Response, in_text};

pub const NO_USAGE: &str = "the upstream rejects stream_options, so a cut that it closes and reports as \
    normal cannot be seen in a Chat stream";

/// Why something like a call has gone by as text, if it has.
pub fn on_text(response: &Response, asked: &Asked, policy: &Policy) -> Option<String> {
    match &response.left_as_text {
        Some(LeftAsText::AmidWords(flag)) => Some(format!(
            "a call with no marker stands amid other words, and stays text; {flag} would run it"
        )),
        Some(LeftAsText::MayBeShown) => {
            Some("something like a call may be only quoted or shown, and stays text".to_owned())
        }
        None => is_first_call_as_text(response, asked, policy).then(|| {
            "the model wrote a call as text, which goes by unjudged; --in-text would make a call of it"
                .to_owned()
        }),
    }
}

/// True at most once for a policy, so that the log has the hint only once.
fn is_first_call_as_text(response: &Response, asked: &Asked, policy: &Policy) -> bool {
    let has_call = || {
        let drafts = in_text::read(&response.text, &asked.options).drafts;
        drafts.iter().any(|draft| !draft.name.is_empty() && !draft.may_be_shown)
    };
    let may_hide_call = !policy.settings.options.calls.in_text
        && response.calls.is_empty()
        && asked.options.calls.tools.is_some();
    // The first look at the flag only saves reading the text.
    let has_hinted = &policy.has_hinted_at_in_text;
    may_hide_call
        && !has_hinted.load(Ordering::Relaxed)
        && has_call()
        && !has_hinted.swap(true, Ordering::Relaxed)
}
