//! A live value as Python objects that never change. Only the way to its end is made anew for each.

use jmend::__private::{Slice, segments};
use jmend::{Event, Live, Options};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::PyString;

use super::recycled::{Entries, Instances, Text};
use crate::errors::raised;
use crate::objects::build;

pub struct Partials {
    /// A `Shape` of `_partials.py`, or `None` for plain dicts and lists.
    shape: Py<PyAny>,
    /// The containers on the way to the last place that changed, and the string there.
    open: Vec<Level>,
    text: Option<(usize, Text)>,
    /// The value, if it is a number or a literal.
    scalar: Option<Py<PyAny>>,
}

struct Level {
    path: String,
    entries: Entries,
    shape: Py<PyAny>,
    /// Turns the dict or the list into what its shape wants, unless it is `None`.
    make: Py<PyAny>,
    /// If `make` gives a record, and the last entry is an open field of it.
    instances: Option<Instances>,
}

impl Partials {
    /// For a stream whose value so far is `json`.
    pub fn new(shape: &Bound<PyAny>, json: Option<&str>) -> PyResult<Self> {
        let (py, shape) = (shape.py(), shape.clone().unbind());
        let mut partials = Self { shape, open: Vec::new(), text: None, scalar: None };
        let (mut live, mut applied) = (Live::new(Options::new().max_depth(usize::MAX)), Ok(true));
        // The space ends a number.
        let told = json.map_or(String::new(), |json| format!("{json} "));
        let apply = |event: Event| {
            if applied.is_ok() {
                applied = partials.apply(py, event);
            }
        };
        live.feed(&told, apply).map_err(raised)?;
        applied.map(|_| partials)
    }

    /// Returns `false` for a change to what is already finished.
    pub fn apply(&mut self, py: Python, event: Event) -> PyResult<bool> {
        match (event, &mut self.text) {
            (Event::Append { path, text, kept, .. }, Some((len, open))) => {
                open.push(text);
                Ok(path.len() == *len && kept == *len)
            }
            (Event::Append { .. }, None) => Ok(false),
            (Event::Set { path, value, .. }, _) => self.set(py, path, value),
            _ => Ok(true),
        }
    }

    pub fn publish<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let outer = self.open.len() - usize::from(self.text.is_none()).min(self.open.len());
        for (depth, level) in self.open.iter_mut().enumerate() {
            level.instances.iter_mut().try_for_each(|instances| instances.recycle(py))?;
            level.entries.recycle(py, depth < outer)?;
        }
        let mut value = match &mut self.text {
            Some((_, text)) => Some(text.copy(py)?),
            None => self.scalar.as_ref().map(|scalar| scalar.bind(py).clone()),
        };
        for level in self.open.iter_mut().rev() {
            value = Some(level.made(py, value)?);
        }
        Ok(value)
    }

    fn set(&mut self, py: Python, path: &str, value: &str) -> PyResult<bool> {
        let (key, shape) = match path.rfind('/') {
            None => {
                (self.open, self.text, self.scalar) = (Vec::new(), None, None);
                (None, self.shape.clone_ref(py))
            }
            Some(slash) => {
                let Some(depth) =
                    self.open.iter().rposition(|level| level.path == path.part(..slash))
                else {
                    return Ok(false);
                };
                self.finish_inside(py, depth)?;
                let (parent, step) =
                    (&self.open[depth], segments(path.part(slash..)).next().unwrap_or_default());
                let key = match parent.entries.is_dict {
                    true => PyString::new(py, &step).into_any().unbind(),
                    false if step.parse() == Ok(parent.entries.len()) => py.None(),
                    false => return Ok(false),
                };
                let is_asked = matches!(value, "{}" | "[]") && !parent.shape.is_none(py);
                let shape =
                    is_asked.then(|| parent.shape.call_method1(py, intern!(py, "child"), (&key,)));
                (Some(key), shape.transpose()?.unwrap_or_else(|| py.None()))
            }
        };
        let scalar =
            (!matches!(value, "{}" | "[]" | "\"\"")).then(|| build(py, value)).transpose()?;
        match self.open.last_mut().zip(key) {
            Some((parent, key)) => {
                parent.instances =
                    if scalar.is_none() { parent.instances_for(py, &key)? } else { None };
                parent.entries.push(key, scalar.map_or_else(|| py.None(), Bound::unbind))
            }
            None => self.scalar = scalar.map(Bound::unbind),
        }
        match value {
            "\"\"" => self.text = Some((path.len(), Text::default())),
            "{}" | "[]" => self.open.push(Level::new(path, value == "{}", shape.into_bound(py))?),
            _ => {}
        }
        Ok(true)
    }

    /// Gives all that is open inside the level at `depth` its last form.
    fn finish_inside(&mut self, py: Python, depth: usize) -> PyResult<()> {
        let mut value = self.text.take().map(|(_, mut text)| text.copy(py)).transpose()?;
        for mut level in self.open.drain(depth + 1..).rev() {
            value = Some(level.made(py, value)?);
        }
        if let Some(value) = value {
            self.open[depth].entries.set_last(value.unbind());
        }
        Ok(())
    }
}

impl Level {
    fn new(path: &str, is_dict: bool, shape: Bound<PyAny>) -> PyResult<Self> {
        let py = shape.py();
        let make = match shape.is_none() {
            true => py.None(),
            false => shape.call_method1(intern!(py, "maker"), (is_dict,))?.unbind(),
        };
        Ok(Self {
            path: path.to_owned(),
            entries: Entries::new(is_dict),
            shape: shape.unbind(),
            make,
            instances: None,
        })
    }

    fn instances_for(&self, py: Python, key: &Py<PyAny>) -> PyResult<Option<Instances>> {
        if self.make.is_none(py) {
            return Ok(None);
        }
        let field = self.shape.call_method1(py, intern!(py, "field_of"), (key,))?;
        Ok((!field.is_none(py)).then(|| Instances::new(field)))
    }

    /// With `last` as its last entry, if that is still open.
    fn made<'py>(
        &mut self,
        py: Python<'py>,
        last: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if let Some(last) = last {
            self.entries.set_last(last.clone().unbind());
            if let Some(instances) = &mut self.instances
                && let Some(reused) = instances.reused(&last)?
            {
                return Ok(reused);
            }
        }
        let copy = self.entries.copy(py)?;
        if self.make.is_none(py) {
            return Ok(copy);
        }
        let made = self.make.bind(py).call1((copy,))?;
        self.instances.iter_mut().try_for_each(|instances| instances.add(&made))?;
        Ok(made)
    }
}
