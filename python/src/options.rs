//! Compiled settings, and the general way to repair or gate with them.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jmend::{Config, Given, Pipeline, Rule, Violation};
use pyo3::prelude::*;

use crate::answer::{Answer, answer};
use crate::calls::Tools;
use crate::errors::{misconfigured, raised, unusable};
use crate::exchange::Exchange;
use crate::text::Text;

#[pyclass(frozen, module = "jmend._native")]
pub struct Schema(jmend::Schema);

#[pymethods]
impl Schema {
    #[new]
    fn new(json: &Bound<PyAny>, path: Option<PathBuf>) -> PyResult<Self> {
        let json = Text::of(json)?;
        let compiled = path.map_or_else(
            || jmend::Schema::new(json.bytes()),
            |path| jmend::Schema::with_base(json.bytes(), path),
        );
        compiled.map(Self).map_err(unusable("the schema"))
    }
}

#[pyclass(frozen, module = "jmend._native")]
pub struct Options {
    pub pipeline: Pipeline,
    pub raised: Raised,
}

/// What a validator raised by a fault of its own or an interruption, and not for the value.
#[derive(Clone, Default)]
pub struct Raised(Arc<Mutex<Option<PyErr>>>);

/// The keywords that go into the library's configuration as they are.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Plain {
    allow: Vec<String>,
    deny: Vec<String>,
    coerce: Vec<String>,
    no_coerce: bool,
    source: Option<String>,
    locale: Option<String>,
    checks: Option<String>,
    max_depth: Option<usize>,
    max_bytes: Option<u64>,
    provider: Option<String>,
    choice: u64,
    in_text: bool,
    source_per_input: bool,
    for_execution: bool,
    retries: usize,
    prompt: Option<String>,
}

#[pymethods]
impl Options {
    /// `validator` is a function from JSON to faults, and whether it has the last word.
    #[new]
    fn new(
        plain: Plain,
        schema: Option<PyRef<Schema>>,
        tools: Option<PyRef<Tools>>,
        validator: Option<(Py<PyAny>, bool)>,
    ) -> PyResult<Self> {
        let rules = |names: Vec<String>| -> PyResult<Vec<Rule>> {
            names.iter().map(|name| name.parse().map_err(unusable("the options"))).collect()
        };
        let mut config = Config::default();
        (config.allow, config.deny) = (rules(plain.allow)?, rules(plain.deny)?);
        (config.coerce, config.no_coerce) = (rules(plain.coerce)?, plain.no_coerce);
        (config.source, config.locale, config.checks) = (plain.source, plain.locale, plain.checks);
        (config.max_depth, config.max_bytes) = (plain.max_depth, plain.max_bytes);
        (config.provider, config.choice, config.in_text) =
            (plain.provider, plain.choice, plain.in_text);
        (config.for_execution, config.retries, config.prompt) =
            (plain.for_execution, plain.retries, plain.prompt);
        config.source_per_input = plain.source_per_input;
        config.schema = schema.map(|schema| Given::Compiled(schema.0.clone()));
        config.tools = tools.map(|tools| Given::Compiled(tools.0.clone()));
        let (mut pipeline, raised) = (config.build().map_err(misconfigured)?, Raised::default());
        if let Some((validator, decides)) = validator {
            pipeline = pipeline
                .map_options(|options| raised.validated(options, Arc::new(validator), decides));
        }
        Ok(Self { pipeline, raised })
    }

    /// Raises what a validator raised.
    pub fn check(&self) -> PyResult<()> {
        self.raised.slot().take().map_or(Ok(()), Err)
    }

    fn run(&self, text: &Bound<PyAny>, reports: bool) -> PyResult<Answer> {
        let (py, text) = (text.py(), Text::of(text)?);
        text.work_on(py, || {
            answer(self.pipeline.run(&self.pipeline.read(text.bytes()).map_err(raised)?), reports)
        })
    }

    fn run_all(&self, text: &Bound<PyAny>) -> PyResult<Vec<Answer>> {
        let (py, text) = (text.py(), Text::of(text)?);
        text.work_on(py, || {
            let reply = self.pipeline.read(text.bytes()).map_err(raised)?;
            self.pipeline.run_all(&reply).into_iter().map(|result| answer(result, true)).collect()
        })
    }

    fn start(&self, text: &Bound<PyAny>) -> PyResult<Exchange> {
        let (py, text) = (text.py(), Text::of(text)?);
        let start = || self.pipeline.read(text.bytes()).map(|reply| self.pipeline.start(&reply));
        Ok(Exchange(Some(text.work_on(py, start).map_err(raised)?)))
    }
}

impl Raised {
    pub fn validated(
        &self,
        options: jmend::Options,
        validator: Arc<Py<PyAny>>,
        decides: bool,
    ) -> jmend::Options {
        let raised = self.clone();
        let options = options.validator(move |json| {
            let faults = Python::attach(|py| validator.call1(py, (json,))?.extract(py));
            let faults: Vec<(String, String)> = faults.unwrap_or_else(|error| {
                raised.slot().get_or_insert(error);
                vec![(String::new(), "the validator failed".to_owned())]
            });
            faults.into_iter().map(|(path, message)| Violation::new(message).at(path)).collect()
        });
        if decides { options.validator_decides() } else { options }
    }

    fn slot(&self) -> MutexGuard<'_, Option<PyErr>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
