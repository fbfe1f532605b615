//! The upstream's URL, and how its paths and the proxy's stand for each other.

use hyper::header::{HeaderValue, LOCATION};
use hyper::{Response, Uri};
use jmend::__private::Slice;

/// The upstream's URL may end in this, as an agent's base URL does.
const VERSION: &str = "/v1";
/// A path that starts with one of these says by itself which API it is for.
const API_ROOTS: [&str; 4] = ["/v1/", "/v1beta/", "/v1alpha/", "/api/"];

/// A URL that paths are appended to.
#[derive(Clone, Debug)]
pub struct Address {
    origin: String,
    path: String,
}

impl std::str::FromStr for Address {
    type Err = &'static str;

    fn from_str(url: &str) -> Result<Self, Self::Err> {
        const NOT_HTTP: &str = "give a URL that starts with http:// or https://";
        let uri: Uri = url.parse().map_err(|_| NOT_HTTP)?;
        let Some(scheme @ ("http" | "https")) = uri.scheme_str() else { return Err(NOT_HTTP) };
        let host = uri.authority().ok_or(NOT_HTTP)?;
        if host.as_str().contains('@') {
            return Err("jmend holds no credentials; give them to the client");
        }
        if url.contains(['?', '#']) {
            return Err("give a URL with no query; each request brings its own");
        }
        let path = uri.path().trim_end_matches('/').to_owned();
        Ok(Self { origin: format!("{scheme}://{host}"), path })
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.origin, self.path)
    }
}

impl Address {
    pub fn is_secure(&self) -> bool {
        self.origin.starts_with("https")
    }

    /// The address with no path, and its path.
    pub fn split(&self) -> (Self, &str) {
        (Self { origin: self.origin.clone(), path: String::new() }, &self.path)
    }

    /// Where a request to the proxy for `target` goes.
    pub fn url_for(&self, target: &str) -> String {
        let names_api = API_ROOTS.iter().any(|root| target.starts_with(root));
        let base = match self.path.strip_suffix(VERSION) {
            Some(without_version) if names_api => without_version,
            _ => &self.path,
        };
        [&self.origin, base, target].concat()
    }

    /// Points a redirect to the proxy, if it leads below this address. Gives its new target.
    pub fn lead_back<B>(&self, response: &mut Response<B>) -> Option<String> {
        if !response.status().is_redirection() {
            return None;
        }
        let location = response.headers().get(LOCATION)?.to_str().ok()?;
        let path = location.strip_prefix(&self.origin).unwrap_or(location);
        let bases = [self.path.strip_suffix(VERSION), Some(&self.path)];
        let mut targets = bases.into_iter().flatten().filter_map(|base| path.strip_prefix(base));
        // A client would take what follows two slashes for a host.
        let is_path =
            |target: &str| target.starts_with('/') && !target.part(1..).starts_with(['/', '\\']);
        let leads_there = |target: &str| self.url_for(target) == [&self.origin, path].concat();
        let target = targets.find(|target| is_path(target) && leads_there(target))?.to_owned();
        response.headers_mut().insert(LOCATION, HeaderValue::from_str(&target).ok()?);
        Some(target)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_is_not_doubled() {
        let address: Address = "http://host/llm/v1/".parse().unwrap();
        assert_eq!(address.url_for("/v1/messages?a"), "http://host/llm/v1/messages?a");
        assert_eq!(address.url_for("/messages"), "http://host/llm/v1/messages");
        assert_eq!(address.url_for("/api/chat"), "http://host/llm/api/chat");
    }

    #[test]
    fn only_a_redirect_below_the_upstream_leads_back() {
        let address: Address = "http://host:1/llm".parse().unwrap();
        let target = |location| {
            let redirect = Response::builder().status(307).header(LOCATION, location);
            address.lead_back(&mut redirect.body(()).unwrap())
        };
        assert_eq!(target("http://host:1/llm/v1/messages?a").unwrap(), "/v1/messages?a");
        assert_eq!(target("/llm/messages").unwrap(), "/messages");
        for elsewhere in
            ["http://host:12/llm/a", "/other", "/llms/a", "/llm//other/a", "//other/llm/a"]
        {
            assert_eq!(target(elsewhere), None, "{elsewhere}");
        }
    }
}
