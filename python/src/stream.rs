//! A live value as Python objects that are updated in place.

use jmend::{Event, Live};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyInt, PyList, PyString};
use pyo3::{PyTraverseError, PyVisit};

use crate::answer::{Answer, answer};
use crate::errors::{finished, raised};
use crate::objects::build;
use crate::options::Options;
use crate::text::Text;

#[pyclass(module = "jmend._native")]
pub struct Stream {
    live: Option<Live>,
    screen: Screen,
}

struct Screen {
    /// The value is its one element, so that the root has a place like any other.
    holder: Py<PyList>,
    on_event: Option<Py<PyAny>>,
    /// The way to the last place that changed.
    steps: Vec<Step>,
    /// An interruption kept an event from the value.
    is_stale: bool,
}

struct Step {
    path_len: usize,
    container: Py<PyAny>,
    key: Py<PyAny>,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(options: &Options, holder: Py<PyList>, on_event: Option<Py<PyAny>>) -> Self {
        let screen = Screen { holder, on_event, steps: Vec::new(), is_stale: false };
        Self { live: Some(Live::new(options.options.clone())), screen }
    }

    fn feed(&mut self, chunk: &Bound<PyAny>) -> PyResult<()> {
        let (py, mut shown) = (chunk.py(), Ok(()));
        let live = self.live.as_mut().ok_or_else(finished)?;
        live.feed(Text::of(chunk)?.bytes(), |event| self.screen.show(py, event, &mut shown))
            .map_err(raised)?;
        self.screen.catch_up(py, || live.snapshot()).and(shown)
    }

    /// What `repair` gives, and what `gate` does.
    fn finish(&mut self, py: Python) -> PyResult<(Answer, Answer)> {
        let (live, mut shown) = (self.live.take().ok_or_else(finished)?, Ok(()));
        let outcome = py.detach(|| {
            live.finish(|event| Python::attach(|py| self.screen.show(py, event, &mut shown)))
        });
        self.screen
            .catch_up(py, || outcome.as_ref().ok().map(|outcome| outcome.json().to_owned()))?;
        shown?;
        let refusal = outcome.as_ref().ok().filter(|outcome| !outcome.is_accepted()).cloned();
        let repaired = answer(outcome, true)?;
        let gated =
            refusal.map_or_else(|| Ok(repaired.clone()), |outcome| answer(outcome.gate(), true))?;
        Ok((repaired, gated))
    }

    /// A listener is often a method of the object that holds the stream.
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.screen.on_event)
    }

    fn __clear__(&mut self) {
        self.screen.on_event = None;
    }
}

impl Screen {
    /// If the listener raises, the value is still kept up to date.
    fn show(&mut self, py: Python, event: Event, shown: &mut PyResult<()>) {
        let applied = if self.is_stale { Ok(()) } else { self.apply(py, event) };
        self.is_stale |= applied.is_err();
        if shown.is_ok() {
            let tell = |listener: &Py<PyAny>| {
                listener.call1(py, (build(py, &event.to_json())?,)).map(drop)
            };
            *shown = applied.and_then(|()| self.on_event.iter().try_for_each(tell));
        }
    }

    fn catch_up(&mut self, py: Python, json: impl FnOnce() -> Option<String>) -> PyResult<()> {
        if self.is_stale {
            self.holder.bind(py).set_item(0, build(py, json().as_deref().unwrap_or("null"))?)?;
            (self.steps, self.is_stale) = (Vec::new(), false);
        }
        Ok(())
    }

    fn apply(&mut self, py: Python, event: Event) -> PyResult<()> {
        static APPEND: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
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
                APPEND
                    .import(py, "jmend._stream", "append")?
                    .call1((container, key, text))
                    .map(drop)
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
        let rest = &path[path_len..];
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
