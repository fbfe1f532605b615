//! The library's errors as the package's exceptions.

use jmend::ErrorKind;
use pyo3::{PyErr, import_exception};

import_exception!(jmend._errors, LimitExceeded);
import_exception!(jmend._errors, SetupError);
import_exception!(jmend._errors, UnknownFormat);

/// For an error that has no report.
pub fn raised(error: jmend::Error) -> PyErr {
    match error.kind() {
        ErrorKind::TooDeep => LimitExceeded::new_err(format!("{error}; raise it with max_depth")),
        ErrorKind::TooLarge => LimitExceeded::new_err(format!("{error}; raise it with max_bytes")),
        _ => UnknownFormat::new_err(error.to_string()),
    }
}

pub fn unusable<E: std::fmt::Display>(what: &str) -> impl Fn(E) -> PyErr {
    move |error| SetupError::new_err(format!("cannot use {what}: {error}"))
}

pub fn finished() -> PyErr {
    pyo3::exceptions::PyRuntimeError::new_err("finish() has been called")
}

pub fn misconfigured(error: jmend::__private::SettingsError) -> PyErr {
    SetupError::new_err(error.to_string())
}
