//! Tool calls from a provider's response.

use std::path::PathBuf;

use pyo3::prelude::*;

use crate::errors::{finished, raised, unusable};
use crate::options::{Options, reader};
use crate::text::Text;

#[pyclass(frozen, module = "jmend._native")]
pub struct Tools(jmend::Tools);

#[pymethods]
impl Tools {
    #[new]
    fn new(json: &Bound<PyAny>, path: Option<PathBuf>) -> PyResult<Self> {
        let json = Text::of(json)?;
        let compiled = path.map_or_else(
            || jmend::Tools::new(json.bytes()),
            |path| jmend::Tools::at_path(json.bytes(), path),
        );
        compiled.map(Self).map_err(unusable("the tools"))
    }
}

#[pyclass(module = "jmend._native")]
pub struct Calls(Option<jmend::Calls>);

#[pymethods]
impl Calls {
    #[new]
    fn new(
        options: &Options,
        tools: Option<PyRef<Tools>>,
        in_text: bool,
        provider: &str,
    ) -> PyResult<Self> {
        let calls = tools
            .map(|tools| tools.0.clone())
            .into_iter()
            .fold(reader(options.0.clone(), provider)?, jmend::Calls::tools);
        Ok(Self(Some(if in_text { calls.in_text() } else { calls })))
    }

    /// Returns the text that this adds.
    fn feed(&mut self, chunk: &Bound<PyAny>, is_event: bool) -> PyResult<String> {
        let (calls, text) = (self.0.as_mut().ok_or_else(finished)?, Text::of(chunk)?);
        let (known, bytes) = (calls.text().len(), text.bytes());
        text.work_on(chunk.py(), || {
            if is_event { calls.feed_event(bytes) } else { calls.feed(bytes) }
        })
        .map_err(raised)?;
        Ok(calls.text()[known..].to_owned())
    }

    /// The response as JSON, and whether its calls may run.
    fn finish(&mut self, py: Python) -> PyResult<(String, bool)> {
        let calls = self.0.take().ok_or_else(finished)?;
        py.detach(|| {
            calls.finish().map(|response| (response.to_json(), response.approved().is_some()))
        })
        .map_err(raised)
    }
}
