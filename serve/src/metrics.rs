//! What `/jmend/metrics` shows. No label holds anything that a client or a model chose.

use jmend::__private::relay::{Route, Tokens};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

use crate::Record;

type Counters<T = &'static str> = Family<[(&'static str, T); 1], Counter>;

#[derive(Default)]
pub struct Metrics {
    registry: Registry,
    requests: Counters,
    open: Gauge,
    verdicts: Counters,
    rules: Counters,
    retries: Counter,
    discarded_tokens: Counters,
    errors: Counters<u16>,
}

/// Counts as an open request until it is dropped.
pub struct Open(Gauge);

impl Drop for Open {
    fn drop(&mut self) {
        self.0.dec();
    }
}

impl Metrics {
    pub fn new() -> Self {
        let mut all = Self::default();
        let registry = all.registry.sub_registry_with_prefix("jmend");
        registry.register("requests", "Requests, by protocol", all.requests.clone());
        registry.register("open_requests", "Requests that have not ended", all.open.clone());
        registry.register("verdicts", "Calls and JSON replies, by verdict", all.verdicts.clone());
        registry.register("rules", "Repairs, findings and notices, by rule", all.rules.clone());
        registry.register("retries", "Attempts after the first", all.retries.clone());
        let help = "Tokens of attempts that were asked again, by kind";
        registry.register("discarded_tokens", help, all.discarded_tokens.clone());
        registry.register("errors", "The proxy's own errors, by status", all.errors.clone());
        all
    }

    pub fn open(&self, route: Option<Route>) -> Open {
        self.requests.get_or_create(&[("protocol", route.map_or("other", Route::name))]).inc();
        self.open.inc();
        Open(self.open.clone())
    }

    pub fn count(&self, record: &Record) {
        self.retries.inc_by(record.attempts.len() as u64 - 1);
        let Tokens { input, output } = record.discarded;
        for (kind, tokens) in [("input", input), ("output", output)] {
            if tokens > 0 {
                self.discarded_tokens.get_or_create(&[("kind", kind)]).inc_by(tokens);
            }
        }
        for report in record.attempts.iter().flatten().map(|ruling| &ruling.report) {
            self.verdicts.get_or_create(&[("verdict", report.verdict.name())]).inc();
            for diagnostic in report.records.iter().chain(&report.findings).chain(&report.notices) {
                self.rules.get_or_create(&[("rule", diagnostic.rule.name())]).inc();
            }
        }
    }

    pub fn count_fault(&self, status: u16) {
        self.errors.get_or_create(&[("status", status)]).inc();
    }

    pub fn page(&self) -> String {
        let mut page = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut page, &self.registry);
        page
    }
}
