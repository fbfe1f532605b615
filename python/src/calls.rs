//! Tool calls from a provider's response.

use std::path::PathBuf;

use jmend::__private::Slice;
use jmend::__private::relay::{AgentStep, Policy, Settings};
use jmend::calls::{Ending, RawCall};
use pyo3::prelude::*;

use crate::errors::{finished, raised, unusable};
use crate::options::Options;
use crate::text::Text;

#[pyclass(frozen, module = "jmend._native")]
pub struct Tools(pub jmend::Tools);

#[pymethods]
impl Tools {
    #[new]
    fn new(json: &Bound<PyAny>, path: Option<PathBuf>) -> PyResult<Self> {
        let json = Text::of(json)?;
        let compiled = path.map_or_else(
            || jmend::Tools::new(json.bytes()),
            |path| jmend::Tools::with_base(json.bytes(), path),
        );
        compiled.map(Self).map_err(unusable("the tools"))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings().to_vec()
    }

    fn spec(&self, provider: &str) -> PyResult<String> {
        Ok(self.0.spec(provider.parse().map_err(unusable("the provider"))?))
    }
}

#[pyclass(module = "jmend._native")]
pub struct Calls {
    reader: Option<jmend::Calls>,
    /// The revision of each partial call, and how much of it has been handed over.
    told: Vec<(u64, usize)>,
}

/// A call's id and name, whether its arguments start afresh, and what they have gained.
type Growth = (Option<String>, String, bool, String);

#[pymethods]
impl Calls {
    #[new]
    fn new(options: &Options) -> Self {
        Self { reader: Some(jmend::Calls::new(options.options.clone())), told: Vec::new() }
    }

    /// Returns the text that this adds.
    fn feed(&mut self, chunk: &Bound<PyAny>, is_event: bool) -> PyResult<String> {
        let (calls, text) = (self.reader.as_mut().ok_or_else(finished)?, Text::of(chunk)?);
        let (known, bytes) = (calls.text().len(), text.bytes());
        text.work_on(chunk.py(), || {
            if is_event { calls.feed_event(bytes) } else { calls.feed(bytes) }
        })
        .map_err(raised)?;
        Ok(calls.text().part(known..).to_owned())
    }

    fn shown(&mut self) -> PyResult<&str> {
        Ok(self.reader.as_mut().ok_or_else(finished)?.shown())
    }

    fn partial(&mut self) -> PyResult<Vec<Growth>> {
        let calls = self.reader.as_mut().ok_or_else(finished)?.partial();
        self.told.resize(calls.len(), (u64::MAX, 0));
        let growth = calls.iter().zip(&mut self.told).map(|(call, told)| {
            let (revision, known) = std::mem::replace(told, (call.revision, call.raw.len()));
            let more = call.raw.get(known..).filter(|_| revision == call.revision);
            (
                call.id.map(str::to_owned),
                call.name.to_owned(),
                more.is_none(),
                more.unwrap_or(call.raw).to_owned(),
            )
        });
        Ok(growth.collect())
    }

    fn finish(&mut self, py: Python) -> PyResult<Response> {
        let calls = self.reader.take().ok_or_else(finished)?;
        let mut response = py.detach(|| calls.finish()).map_err(raised)?;
        response.fill_ids();
        Ok(Response(response))
    }
}

/// Judges one call that came by itself.
#[pyfunction]
pub fn judge_call(options: &Options, name: &str, arguments: &str) -> PyResult<Response> {
    let judged = options.options.judge("", &[RawCall::new(name, arguments)], &Ending::normal());
    let mut response = judged.map_err(raised)?;
    response.fill_ids();
    Ok(Response(response))
}

/// The proxy's gate, for a framework. What it takes and gives is JSON.
#[pyclass(frozen, module = "jmend._native")]
pub struct AgentGate(Policy);

#[pymethods]
impl AgentGate {
    #[new]
    fn new(options: &Options) -> Self {
        Self(Policy::new(Settings::new(options.options.clone())))
    }

    /// Gives the warnings about the request, and the conclusion.
    fn judge(
        &self,
        request: &str,
        text: &str,
        calls: &str,
        ending: &str,
    ) -> PyResult<(Vec<String>, String)> {
        let mut step = AgentStep::new(&self.0, request.as_bytes());
        step.add_text(text);
        Ok((std::mem::take(&mut step.warnings), step.end(calls, ending).map_err(raised)?))
    }
}

/// Each call that the streamed `pieces` make up, with its id, its arguments and whether it is whole.
#[pyfunction]
pub fn join_calls(pieces: &str) -> PyResult<Vec<(Option<String>, String, bool)>> {
    let pieces = serde_json::from_str::<Vec<_>>(pieces).map_err(unusable("the stream"))?;
    let told =
        |call: RawCall| (call.id, String::from_utf8_lossy(&call.arguments).into(), !call.is_open);
    Ok(RawCall::join(&pieces).into_iter().map(told).collect())
}

#[pyclass(frozen, module = "jmend._native")]
pub struct Response(jmend::Response);

#[pymethods]
impl Response {
    fn json(&self) -> String {
        self.0.to_json()
    }

    /// Each call's arguments, as they passed and as they were written.
    fn arguments(&self) -> Vec<(Option<&str>, &str)> {
        self.0.calls.iter().map(|call| (call.arguments.as_deref(), &*call.raw)).collect()
    }

    fn shown(&self) -> String {
        self.0.shown()
    }

    /// `results` are those of the approved calls, in order.
    fn messages(&self, results: Vec<String>) -> Vec<String> {
        let mut results = results.into_iter();
        self.0.messages(|_| results.next().unwrap_or_default())
    }
}
