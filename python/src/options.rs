//! Compiled settings, and the general way to repair or gate with them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use jmend::__private::Settings;
use jmend::parts::{Validator, Violation};
use jmend::{Input, Retry};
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
    pub options: jmend::Options,
    /// A reply is a provider's response.
    pub reads_responses: bool,
    raised: Raised,
}

/// What a validator raised by a fault of its own or an interruption, and not for the value.
#[derive(Clone, Default)]
struct Raised(Arc<Mutex<Option<PyErr>>>);

/// A function from JSON to its faults and what it became, and whether that has the last word.
type GivenValidator = (Py<PyAny>, bool);

#[pymethods]
impl Options {
    /// `settings` is JSON.
    #[new]
    fn new(
        settings: &str,
        schema: Option<PyRef<Schema>>,
        tools: Option<PyRef<Tools>>,
    ) -> PyResult<Self> {
        let settings = Settings::from_json(settings).map_err(misconfigured)?;
        let reads_responses = settings.provider.is_some();
        let built = settings.build(schema.map(|own| own.0.clone()), tools.map(|own| own.0.clone()));
        Ok(Self {
            options: built.map_err(misconfigured)?,
            reads_responses,
            raised: Raised::default(),
        })
    }

    /// A copy for one run. `validators` has those of the tools by name, and that of the schema under `None`.
    fn validated(&self, validators: HashMap<Option<String>, GivenValidator>) -> Self {
        let raised = Raised::default();
        let validators =
            validators.into_iter().map(|(tool, given)| (tool, raised.validator(given)));
        let options = self.options.clone().validators(validators);
        Self { options, reads_responses: self.reads_responses, raised }
    }

    /// Raises what a validator raised.
    pub fn check(&self) -> PyResult<()> {
        self.raised.slot().take().map_or(Ok(()), Err)
    }

    fn run(&self, text: &Bound<PyAny>, gates: bool, reports: bool) -> PyResult<Answer> {
        self.with_input(text, |input| {
            answer(
                if gates { self.options.gate(input) } else { self.options.repair(input) },
                reports,
            )
        })
    }

    fn run_all(&self, text: &Bound<PyAny>) -> PyResult<Vec<Answer>> {
        self.with_input(text, |input| match self.options.repair_all(input) {
            Ok(outcomes) => outcomes.into_iter().map(|outcome| answer(Ok(outcome), true)).collect(),
            Err(error) => Ok(vec![answer(Err(error), true)?]),
        })
    }

    fn start(
        &self,
        text: &Bound<PyAny>,
        gates: bool,
        retries: usize,
        prompt: &str,
    ) -> PyResult<Exchange> {
        // Python says which replies are responses.
        let retry =
            Retry::new(self.options.clone()).retries(retries).prompt(prompt).or_plain_text();
        let retry = if gates { retry } else { retry.best_effort() };
        self.with_input(text, |input| Ok(Exchange { exchange: Some(retry.start(input)), gates }))
    }
}

impl Options {
    fn with_input<T: Send>(
        &self,
        text: &Bound<PyAny>,
        work: impl FnOnce(Input) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (py, text) = (text.py(), Text::of(text)?);
        let bytes = text.bytes();
        text.work_on(py, || {
            if self.reads_responses {
                work(Input::from(&self.options.read(bytes).map_err(raised)?))
            } else {
                work(Input::from(bytes))
            }
        })
    }
}

impl Raised {
    fn validator(&self, (function, has_last_word): GivenValidator) -> Validator {
        let raised = self.clone();
        let validator = Validator::new(move |json| {
            let told = Python::attach(|py| function.call1(py, (json,))?.extract(py));
            let (faults, converted): (Vec<(String, String)>, _) = told.map_err(|error| {
                raised.slot().get_or_insert(error);
                Vec::new()
            })?;
            let violation = |(path, message)| Violation::new(message).at(path);
            if faults.is_empty() {
                Ok(converted)
            } else {
                Err(faults.into_iter().map(violation).collect())
            }
        });
        if has_last_word { validator.with_last_word() } else { validator }
    }

    fn slot(&self) -> MutexGuard<'_, Option<PyErr>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
