//! A `str` or bytes as the engine's input.

use std::borrow::Cow;

use pyo3::exceptions::PyTypeError;
use pyo3::marker::Ungil;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyMemoryView, PyString};

/// Below this, letting go of the GIL and taking it back costs more than the work.
const LARGE: usize = 16 << 10;

pub struct Text<'a>(Cow<'a, [u8]>);

impl<'a> Text<'a> {
    #[inline]
    pub fn of(object: &'a Bound<PyAny>) -> PyResult<Self> {
        if let Ok(string) = object.cast::<PyString>() {
            return string
                .to_str()
                .map(|text| Self(text.as_bytes().into()))
                .or_else(|_| with_surrogates(string));
        }
        if let Ok(bytes) = object.cast::<PyBytes>() {
            return Ok(Self(bytes.as_bytes().into()));
        }
        // These can change while the GIL is released, so they are copied.
        if object.is_instance_of::<PyByteArray>() || object.is_instance_of::<PyMemoryView>() {
            return Ok(Self(PyByteArray::from(object)?.to_vec().into()));
        }
        Err(PyTypeError::new_err(format!(
            "the text must be str or bytes, not {}",
            object.get_type().name()?
        )))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Does `work`, with the GIL released if the text is large.
    #[inline]
    pub fn work_on<T: Ungil>(&self, py: Python, work: impl FnOnce() -> T + Ungil) -> T {
        if self.0.len() < LARGE { work() } else { py.detach(work) }
    }
}

/// Each lone surrogate becomes one invalid byte, which the engine replaces and records.
#[cold]
fn with_surrogates<'a>(string: &Bound<PyString>) -> PyResult<Text<'a>> {
    let encoded = string.call_method1("encode", ("utf-8", "surrogatepass"))?;
    let (mut rest, mut bytes) = (encoded.cast::<PyBytes>()?.as_bytes(), Vec::new());
    while let [first, after @ ..] = rest {
        let (byte, after) = match rest {
            [0xED, 0xA0..=0xBF, _, after @ ..] => (0xFF, after),
            _ => (*first, after),
        };
        bytes.push(byte);
        rest = after;
    }
    Ok(Text(bytes.into()))
}
