//! Copies of a growing string, container or record, which cost only what it has gained.
//!
//! A partial never changes, so each needs a copy of its own. But a loop holds just the latest, and
//! then the copy before that can be brought up to date in place.

use jmend::__private::Slice;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString};

use super::append;

/// Below these lengths, a fresh copy is the quicker.
const LONG_TEXT: usize = 1024;
const MANY_ENTRIES: usize = 32;

#[derive(Default)]
pub struct Text {
    text: String,
    /// Two copies that take turns, and how much of the text each has.
    copies: Option<Py<PyList>>,
    lens: [usize; 2],
    turn: usize,
}

impl Text {
    pub fn push(&mut self, more: &str) {
        self.text += more;
    }

    pub fn copy<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        if self.text.len() < LONG_TEXT {
            return Ok(PyString::new(py, &self.text).into_any());
        }
        let copies = match &self.copies {
            Some(copies) => copies.bind(py),
            None => self.copies.insert(PyList::new(py, ["", ""])?.unbind()).bind(py),
        };
        self.turn = 1 - self.turn;
        let known = std::mem::replace(&mut self.lens[self.turn], self.text.len());
        append(copies, &PyInt::new(py, self.turn), self.text.part(known..))?;
        copies.get_item(self.turn)
    }
}

/// The entries of a list or a dict. Only the last may still change.
pub struct Entries {
    pub is_dict: bool,
    /// In a list, the keys are `None`.
    entries: Vec<(Py<PyAny>, Py<PyAny>)>,
    /// The latest copies, the older first, each with how many entries it has.
    copies: Vec<(Py<PyAny>, usize)>,
    /// A copy that nothing else holds any more.
    spare: Option<(Py<PyAny>, usize)>,
}

impl Entries {
    pub fn new(is_dict: bool) -> Self {
        Self { is_dict, entries: Vec::new(), copies: Vec::new(), spare: None }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn push(&mut self, key: Py<PyAny>, value: Py<PyAny>) {
        self.entries.push((key, value));
    }

    pub fn set_last(&mut self, value: Py<PyAny>) {
        if let Some(last) = self.entries.last_mut() {
            last.1 = value;
        }
    }

    /// Takes back a copy that is free. It lets go of the last entry, so that the copies of that come
    /// free too.
    pub fn recycle(&mut self, py: Python, is_last_open: bool) -> PyResult<()> {
        if is_last_open {
            self.set_last(py.None());
        }
        if self.copies.len() < 2 {
            return Ok(());
        }
        let (copy, len) = self.copies.remove(0);
        let is_as_made = copy.bind(py).len()? == len;
        if holders(py, &copy) == 1 && is_as_made {
            self.put(copy.bind(py), len - 1, py.None().bind(py))?;
            self.spare = Some((copy, len - 1));
        }
        Ok(())
    }

    pub fn copy<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (copy, current) = match self.spare.take() {
            Some((copy, current)) => (copy.into_bound(py), current),
            None if self.is_dict => (PyDict::new(py).into_any(), 0),
            None => {
                (PyList::new(py, self.entries.iter().map(|(_, item)| item))?.into_any(), self.len())
            }
        };
        for (index, (_, value)) in self.entries.iter().enumerate().skip(current) {
            self.put(&copy, index, value.bind(py))?;
        }
        if self.len() >= MANY_ENTRIES && self.copies.len() < 2 {
            self.copies.push((copy.clone().unbind(), self.len()));
        }
        Ok(copy)
    }

    fn put(&self, copy: &Bound<PyAny>, index: usize, value: &Bound<PyAny>) -> PyResult<()> {
        match copy.cast::<PyList>() {
            Ok(list) if index < list.len() => list.set_item(index, value),
            Ok(list) => list.append(value),
            Err(_) => copy.set_item(&self.entries[index].0, value),
        }
    }
}

/// The latest instances of a model or a dataclass, while just one of its fields grows.
pub struct Instances {
    field: Py<PyAny>,
    /// The older first.
    latest: Vec<Instance>,
    spare: Option<Instance>,
}

struct Instance {
    object: Py<PyAny>,
    /// Its `__dict__`, and how long that was. A cached property adds to it.
    fields: Py<PyDict>,
    len: usize,
}

impl Instances {
    pub fn new(field: Py<PyAny>) -> Self {
        Self { field, latest: Vec::new(), spare: None }
    }

    /// Takes back an instance that is free. It lets go of the field, so that its value comes free too.
    pub fn recycle(&mut self, py: Python) -> PyResult<()> {
        if self.latest.len() < 2 {
            return Ok(());
        }
        let old = self.latest.remove(0);
        let is_free = holders(py, &old.object) == 1 && holders(py, old.fields.as_any()) == 2;
        if is_free && old.fields.bind(py).len() == old.len {
            old.fields.bind(py).set_item(&self.field, py.None())?;
            self.spare = Some(old);
        }
        Ok(())
    }

    /// A spare instance with `value` in the field.
    pub fn reused<'py>(
        &mut self,
        value: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        let (py, Some(spare)) = (value.py(), self.spare.take()) else { return Ok(None) };
        spare.fields.bind(py).set_item(&self.field, value)?;
        let object = spare.object.bind(py).clone();
        self.latest.push(spare);
        Ok(Some(object))
    }

    pub fn add(&mut self, object: &Bound<PyAny>) -> PyResult<()> {
        let fields = object.getattr(intern!(object.py(), "__dict__"))?.cast_into::<PyDict>()?;
        let (object, len) = (object.clone().unbind(), fields.len());
        self.latest.push(Instance { object, fields: fields.unbind(), len });
        Ok(())
    }
}

#[expect(deprecated, reason = "its successor is unsafe")]
fn holders(py: Python, object: &Py<PyAny>) -> isize {
    object.get_refcnt(py)
}
