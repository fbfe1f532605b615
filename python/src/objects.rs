//! Builds Python objects from strict JSON, with no recursion and no limit on the size of a number.

use std::sync::Mutex;

use jmend::__private::{Kind, Slice, Token, Tokens, decode};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};

const CACHED: usize = 8192;
const LONGEST_CACHED: usize = 64;
/// Below the least limit that Python can be given for turning text into an integer.
const PLAIN_DIGITS: usize = 600;

type Cache = [Option<Py<PyString>>; CACHED];

/// Keys and short values come again and again, and one that is reused has its hash already.
static STRINGS: Mutex<Cache> = Mutex::new([const { None }; CACHED]);

enum Container<'py> {
    Object(Bound<'py, PyDict>),
    Array(Bound<'py, PyList>),
}

pub fn build<'py>(py: Python<'py>, json: &str) -> PyResult<Bound<'py, PyAny>> {
    // A finalizer or another thread can get here while the cache is in use.
    let mut cache = STRINGS.try_lock().ok();
    let (mut outer, mut current, mut key) = (Vec::new(), None, None);
    for token in Tokens::new(json) {
        let written = json.part(token.span.clone());
        let (value, opened) = match token.kind {
            Kind::Key => {
                key = Some(string(py, cache.as_deref_mut(), written, &token));
                continue;
            }
            Kind::Close => match (outer.pop(), current.take()) {
                (None, Some(Container::Object(root))) => return Ok(root.into_any()),
                (None, Some(Container::Array(root))) => return Ok(root.into_any()),
                (parent, _) => {
                    current = parent;
                    continue;
                }
            },
            Kind::Object => {
                let object = PyDict::new(py);
                (object.clone().into_any(), Some(Container::Object(object)))
            }
            Kind::Array => {
                let array = PyList::empty(py);
                (array.clone().into_any(), Some(Container::Array(array)))
            }
            Kind::String => (string(py, cache.as_deref_mut(), written, &token).into_any(), None),
            Kind::Scalar => (scalar(py, written)?, None),
        };
        match &current {
            Some(Container::Object(object)) => object.set_item(key.take(), value)?,
            Some(Container::Array(array)) => array.append(value)?,
            None if opened.is_none() => return Ok(value),
            None => {}
        }
        if let Some(opened) = opened {
            outer.extend(current.replace(opened));
        }
    }
    Err(PyValueError::new_err("the text is not strict JSON"))
}

#[inline]
fn string<'py>(
    py: Python<'py>,
    cache: Option<&mut Cache>,
    written: &str,
    token: &Token,
) -> Bound<'py, PyString> {
    if token.has_escape {
        return PyString::new(py, &decode(written));
    }
    let (bytes, len) = (written.as_bytes(), written.len());
    let text = written.part(1..len - 1);
    let Some(cache) = cache.filter(|_| len <= LONGEST_CACHED) else {
        return PyString::new(py, text);
    };
    let sample = [
        len as u8,
        bytes[1],
        bytes[len / 4],
        bytes[len / 3],
        bytes[len / 2],
        bytes[2 * len / 3],
        bytes[3 * len / 4],
        bytes[len - 2],
    ];
    let hash = u64::from_le_bytes(sample).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40;
    match &mut cache[hash as usize % CACHED] {
        Some(known) if known.bind(py).to_str().is_ok_and(|known| known == text) => {
            known.bind(py).clone()
        }
        slot => slot.insert(PyString::new(py, text).unbind()).bind(py).clone(),
    }
}

#[inline]
fn scalar<'py>(py: Python<'py>, written: &str) -> PyResult<Bound<'py, PyAny>> {
    Ok(match written.as_bytes()[0] {
        b'n' => py.None().into_bound(py),
        first @ (b't' | b'f') => PyBool::new(py, first == b't').to_owned().into_any(),
        _ => match written.parse::<i64>() {
            Ok(integer) => PyInt::new(py, integer).into_any(),
            Err(_) if written.contains(['.', 'e', 'E']) => {
                PyFloat::new(py, written.parse()?).into_any()
            }
            Err(_) => written
                .strip_prefix('-')
                .map_or_else(|| large(py, written), |digits| large(py, digits)?.neg())?,
        },
    })
}

/// By halves, since Python limits the digits that it reads, and reads them in quadratic time.
fn large<'py>(py: Python<'py>, digits: &str) -> PyResult<Bound<'py, PyAny>> {
    if digits.len() <= PLAIN_DIGITS {
        return py.get_type::<PyInt>().call1((digits,));
    }
    let (high, low) = digits.halves(digits.len() / 2);
    large(py, high)?.mul(PyInt::new(py, 10).pow(low.len(), py.None())?)?.add(large(py, low)?)
}
