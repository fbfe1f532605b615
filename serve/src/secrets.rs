//! Keeps a request's credentials out of what is captured, since a model may have copied one.

use hyper::Request;

/// A header or a parameter whose name holds one of these may be a credential.
const NAMES: [&str; 5] = ["authorization", "key", "token", "secret", "cookie"];
/// A shorter word is a scheme's name, or no secret.
const SHORTEST: usize = 8;

pub fn without_credentials<B>(mut text: String, request: &Request<B>) -> String {
    let headers = request.headers().iter();
    let headers = headers.filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
    let parameters = request.uri().query().unwrap_or_default().split('&');
    let named = headers.chain(parameters.filter_map(|pair| pair.split_once('=')));
    let values = named.filter(|(name, _)| NAMES.iter().any(|part| name.contains(part)));
    let words = values
        .flat_map(|(_, value)| value.split([' ', ';', ',', '=']))
        .filter(|word| word.len() >= SHORTEST);
    for word in words {
        text = text.replace(word, "REDACTED");
    }
    text
}
