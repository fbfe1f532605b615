//! A live value as Python objects that are updated in place.

use jmend::{Event, Live};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyInt, PyList, PyString};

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
    /// The last place that was set: its path, its container and its key.
    last: Option<(String, Py<PyAny>, Py<PyAny>)>,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(options: &Options, holder: Py<PyList>, on_event: Option<Py<PyAny>>) -> Self {
        Self {
            live: Some(Live::new(options.0.clone())),
            screen: Screen { holder, on_event, last: None },
        }
    }

    fn feed(&mut self, chunk: &Bound<PyAny>) -> PyResult<()> {
        let (live, mut shown) = (self.live.as_mut().ok_or_else(finished)?, Ok(()));
        live.feed(Text::of(chunk)?.bytes(), |event| {
            self.screen.show(chunk.py(), event, &mut shown)
        })
        .map_err(raised)?;
        shown
    }

    fn finish(&mut self, py: Python) -> PyResult<Answer> {
        let (live, mut shown) = (self.live.take().ok_or_else(finished)?, Ok(()));
        let outcome = py.detach(|| {
            live.finish(|event| Python::attach(|py| self.screen.show(py, event, &mut shown)))
        });
        shown.and_then(|()| answer(outcome, true))
    }
}

impl Screen {
    /// If the listener raises, the value is still kept up to date.
    fn show(&mut self, py: Python, event: Event, shown: &mut PyResult<()>) {
        let applied = self.apply(py, event);
        if shown.is_ok() {
            let tell = |listener: &Py<PyAny>| {
                listener.call1(py, (build(py, &event.to_json())?,)).map(drop)
            };
            *shown = applied.and_then(|()| self.on_event.iter().try_for_each(tell));
        }
    }

    fn apply(&mut self, py: Python, event: Event) -> PyResult<()> {
        static APPEND: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        match event {
            Event::Set { path, value, .. } => {
                let ((container, key), value) = (self.place(py, path)?, build(py, value)?);
                match container.cast::<PyList>() {
                    Ok(list) if key.extract::<usize>()? == list.len() => list.append(value)?,
                    _ => container.set_item(&key, value)?,
                }
                self.last = Some((path.to_owned(), container.unbind(), key.unbind()));
            }
            Event::Append { path, text, .. } => {
                let (container, key) = match &self.last {
                    Some((last, container, key)) if last == path => {
                        (container.bind(py).clone(), key.bind(py).clone())
                    }
                    _ => self.place(py, path)?,
                };
                APPEND.import(py, "jmend._stream", "append")?.call1((container, key, text))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn place<'py>(
        &self,
        py: Python<'py>,
        path: &str,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let mut place = (self.holder.bind(py).clone().into_any(), PyInt::new(py, 0).into_any());
        for segment in jmend::tokens::segments(path) {
            let container = place.0.get_item(place.1)?;
            let key = match container.is_instance_of::<PyDict>() {
                true => PyString::new(py, &segment).into_any(),
                false => PyInt::new(py, segment.parse::<usize>()?).into_any(),
            };
            place = (container, key);
        }
        Ok(place)
    }
}
