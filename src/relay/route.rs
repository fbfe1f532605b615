//! The paths that are gated, and the protocol that each speaks.

use super::Protocol;
use super::formats::{chat, messages, responses};

/// By how their paths end, in lower case.
const ROUTES: [(&str, &Protocol); 3] = [
    ("/chat/completions", &chat::PROTOCOL),
    ("/messages", &messages::PROTOCOL),
    ("/responses", &responses::PROTOCOL),
];

/// A path whose responses are gated.
#[derive(Clone, Copy)]
pub struct Route {
    pub(super) protocol: &'static Protocol,
}

impl std::fmt::Debug for Route {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}

impl Route {
    /// However a server might spell it: in another case, with escapes, or with more slashes.
    pub fn of(path: &str) -> Option<Self> {
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().to_lowercase();
        let segments = path.split('/').filter(|segment| !["", "."].contains(segment));
        let path = segments.fold(String::new(), |path, segment| path + "/" + segment);
        let (_, protocol) = ROUTES.into_iter().find(|(end, _)| path.ends_with(end))?;
        Some(Self { protocol })
    }

    /// The name of its format.
    pub fn name(self) -> &'static str {
        self.protocol.provider.name()
    }
}
