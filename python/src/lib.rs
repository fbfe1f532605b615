//! The native half of the Python package. It only translates arguments and results.

mod answer;
mod calls;
mod column;
mod errors;
mod exchange;
mod objects;
mod options;
mod score;
mod stream;
mod text;

use std::ffi::OsString;
use std::sync::LazyLock;

use jmend::__private::value_alone;
use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString};

use answer::answer;
use text::Text;

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        calls::{AgentGate, Calls, Response, Tools, join_calls, judge_call},
        column::repair_column,
        delegate,
        exchange::Exchange,
        gate, loads, main,
        options::{Options, Schema},
        parse, reformat,
        score::score,
        stream::Stream,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_RETRIES: usize = jmend::Options::DEFAULT_RETRIES;
    #[pymodule_export]
    const MOST_REFUSED_TURNS: usize = jmend::__private::relay::MOST_REFUSED_TURNS;
}

/// What `loads` and `gate` hand a call to, unless it is plain.
struct General {
    loads: Py<PyAny>,
    gate: Py<PyAny>,
    /// Raises the fault in an answer.
    value_of: Py<PyAny>,
}

static DEFAULT_OPTIONS: LazyLock<jmend::Options> = LazyLock::new(jmend::Options::new);
static GENERAL: PyOnceLock<General> = PyOnceLock::new();

#[pyfunction]
fn delegate(py: Python, loads: Py<PyAny>, gate: Py<PyAny>, value_of: Py<PyAny>) {
    GENERAL.get_or_init(py, || General { loads, gate, value_of });
}

fn general(py: Python) -> PyResult<&'static General> {
    GENERAL.get(py).ok_or_else(|| PyImportError::new_err("import jmend first"))
}

/// The best reading of the value in `text`. Raises `NoValue` if there is none, and `Invalid` if it
/// fails the schema or a check.
#[pyfunction]
#[pyo3(signature = (text, schema=None, **options))]
fn loads<'py>(
    text: &Bound<'py, PyAny>,
    schema: Option<&Bound<'py, PyAny>>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    match plain(text, schema, options, |text| value_alone(&DEFAULT_OPTIONS, text))? {
        Some(value) => Ok(value),
        None => general(text.py())?.loads.bind(text.py()).call((text, schema), options),
    }
}

/// The value in `text`, if no guess was needed; an instance, if `schema` is a type. Otherwise raises
/// `Refused`, which has feedback for the model.
#[pyfunction]
#[pyo3(signature = (text, schema=None, **options))]
fn gate<'py>(
    text: &Bound<'py, PyAny>,
    schema: Option<&Bound<'py, PyAny>>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Bound<'py, PyAny>> {
    match plain(text, schema, options, jmend::gate)? {
        Some(value) => Ok(value),
        None => general(text.py())?.gate.bind(text.py()).call((text, schema), options),
    }
}

/// The commonest call runs no Python code, which would take longer than a small value does.
#[inline]
fn plain<'py>(
    text: &Bound<'py, PyAny>,
    schema: Option<&Bound<'py, PyAny>>,
    options: Option<&Bound<'py, PyDict>>,
    repair: impl Fn(&[u8]) -> Result<jmend::Outcome, jmend::Error> + Sync,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    if schema.is_some() || options.is_some_and(|options| !options.is_empty()) {
        return Ok(None);
    }
    // Anything else may be an SDK's response.
    let (py, Ok(text)) = (text.py(), Text::of(text)) else { return Ok(None) };
    let bytes = text.bytes();
    match text.work_on(py, || repair(bytes).map(jmend::Outcome::into_json)) {
        Ok(json) => objects::build(py, &json).map(Some),
        Err(error) => general(py)?.value_of.bind(py).call1((answer(Err(error), false)?,)).map(Some),
    }
}

/// Takes only what jmend itself has made, which is strict.
#[pyfunction]
fn parse<'py>(json: &Bound<'py, PyString>) -> PyResult<Bound<'py, PyAny>> {
    objects::build(json.py(), json.to_str()?)
}

#[pyfunction]
fn reformat(json: &str, indent: Option<u8>) -> String {
    indent
        .map_or_else(jmend::__private::Formatter::compact, |spaces| {
            jmend::__private::Formatter::indented(spaces.into())
        })
        .format(json)
}

#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| jmend_cli::run(arguments))
}
