//! A live value as Python objects that are updated in place.

use jmend::__private::Slice;
use jmend::Event;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyList, PyString};

use super::append;
use crate::objects::build;

pub struct Screen {
    /// The value is its one element, so that the root has a place like any other.
    holder: Py<PyList>,
    /// The way to the last place that changed.
    steps: Vec<Step>,
}

struct Step {
    path_len: usize,
    container: Py<PyAny>,
    key: Py<PyAny>,
}

impl Screen {
    pub fn new(py: Python, json: Option<&str>) -> PyResult<Self> {
        let holder = PyList::new(py, [build(py, json.unwrap_or("null"))?])?.unbind();
        Ok(Self { holder, steps: Vec::new() })
    }

    pub fn value<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.holder.bind(py).get_item(0)
    }

    pub fn apply(&mut self, py: Python, event: Event) -> PyResult<()> {
        match event {
            Event::Set { path, value, kept, .. } => {
                let ((container, key), value) = (self.place(py, path, kept)?, build(py, value)?);
                match container.cast::<PyList>() {
                    Ok(list) if key.extract::<usize>()? == list.len() => list.append(value),
                    _ => container.set_item(&key, value),
                }
            }
            Event::Append { path, text, kept, .. } => {
                let (container, key) = self.place(py, path, kept)?;
                append(&container, &key, text)
            }
            _ => Ok(()),
        }
    }

    /// The container and the key at `path`. Only what follows `kept` in it is read.
    fn place<'py>(
        &mut self,
        py: Python<'py>,
        path: &str,
        kept: usize,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        self.steps.truncate(self.steps.partition_point(|step| step.path_len <= kept));
        let root = || (0, self.holder.bind(py).clone().into_any(), PyInt::new(py, 0).into_any());
        let last = |step: &Step| {
            (step.path_len, step.container.bind(py).clone(), step.key.bind(py).clone())
        };
        let (mut path_len, mut container, mut key) = self.steps.last().map_or_else(root, last);
        let rest = path.part(path_len..);
        for (written, segment) in rest.split('/').skip(1).zip(jmend::__private::segments(rest)) {
            container = container.get_item(key)?;
            key = match container.is_instance_of::<PyDict>() {
                true => PyString::new(py, &segment).into_any(),
                false => PyInt::new(py, segment.parse::<usize>()?).into_any(),
            };
            path_len += 1 + written.len();
            self.steps.push(Step {
                path_len,
                container: container.clone().unbind(),
                key: key.clone().unbind(),
            });
        }
        Ok((container, key))
    }
}
