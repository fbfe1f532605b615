//! A live value, and the views of it that Python has asked for.

mod partials;
mod recycled;
mod screen;

use jmend::{Event, Live};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyString;
use pyo3::{PyTraverseError, PyVisit};

use crate::answer::{Answer, answer};
use crate::errors::{finished, raised};
use crate::objects::build;
use crate::options::Options;
use crate::text::Text;
use partials::Partials;
use screen::Screen;

#[pyclass(module = "jmend._native")]
pub struct Stream {
    live: Option<Live>,
    /// The value, once the input has ended.
    last: Option<String>,
    views: Views,
}

/// Each is made when it is first asked for. One that has missed an event is dropped, and made again.
#[derive(Default)]
struct Views {
    on_event: Option<Py<PyAny>>,
    screen: Option<Screen>,
    partials: Option<Partials>,
    has_changed: bool,
}

#[pymethods]
impl Stream {
    #[new]
    fn new(options: &Options, on_event: Option<Py<PyAny>>) -> PyResult<Self> {
        let mut live = Live::new(options.options.clone());
        if options.reads_responses {
            live.feed_response("", |_| {}).map_err(raised)?;
        }
        Ok(Self { live: Some(live), last: None, views: Views { on_event, ..Views::default() } })
    }

    fn feed(&mut self, chunk: &Bound<PyAny>) -> PyResult<()> {
        static AS_CHUNK: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let (py, mut shown) = (chunk.py(), Ok(()));
        let (chunk, is_event) = match chunk.is_instance_of::<PyString>() {
            true => (chunk.clone(), false),
            false => AS_CHUNK.import(py, "jmend._files", "as_chunk")?.call1((chunk,))?.extract()?,
        };
        let (live, text) = (self.live.as_mut().ok_or_else(finished)?, Text::of(&chunk)?);
        let show = |event: Event| self.views.show(py, event, &mut shown);
        if is_event { live.feed_event(text.bytes(), show) } else { live.feed(text.bytes(), show) }
            .map_err(raised)?;
        shown
    }

    /// One call for both, since a call costs more than a small chunk does.
    fn partial_after<'py>(
        &mut self,
        chunk: &Bound<'py, PyAny>,
        shape: &Bound<'py, PyAny>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.feed(chunk)?;
        self.partial(shape)
    }

    fn value<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let screen = match self.views.screen.take() {
            Some(screen) => screen,
            None => Screen::new(py, self.snapshot().as_deref())?,
        };
        self.views.screen.insert(screen).value(py)
    }

    /// The value so far as `shape` makes it, if it has changed.
    fn partial<'py>(&mut self, shape: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyAny>>> {
        if !std::mem::take(&mut self.views.has_changed) {
            return Ok(None);
        }
        let mut partials = match self.views.partials.take() {
            Some(partials) => partials,
            None => Partials::new(shape, self.snapshot().as_deref())?,
        };
        let partial = partials.publish(shape.py())?;
        self.views.partials = Some(partials);
        Ok(partial)
    }

    /// What `repair` gives, and what `gate` does.
    fn finish(&mut self, py: Python) -> PyResult<(Answer, Answer)> {
        let (live, mut shown) = (self.live.take().ok_or_else(finished)?, Ok(()));
        let outcome = py.detach(|| {
            live.finish(|event| Python::attach(|py| self.views.show(py, event, &mut shown)))
        });
        self.last = outcome.as_ref().ok().map(|outcome| outcome.json().to_owned());
        shown?;
        let refusal = outcome.as_ref().ok().filter(|outcome| !outcome.is_accepted()).cloned();
        let repaired = answer(outcome, true)?;
        let gated =
            refusal.map_or_else(|| Ok(repaired.clone()), |outcome| answer(outcome.gate(), true))?;
        Ok((repaired, gated))
    }

    /// A listener is often a method of the object that holds the stream.
    fn __traverse__(&self, visit: PyVisit) -> Result<(), PyTraverseError> {
        visit.call(&self.views.on_event)
    }

    fn __clear__(&mut self) {
        self.views.on_event = None;
    }
}

impl Stream {
    fn snapshot(&self) -> Option<String> {
        self.live.as_ref().map_or_else(|| self.last.clone(), Live::snapshot)
    }
}

impl Views {
    /// Keeps the first error in `shown`. The views stay up to date even if the listener raises.
    fn show(&mut self, py: Python, event: Event, shown: &mut PyResult<()>) {
        self.has_changed |= matches!(event, Event::Set { .. } | Event::Append { .. });
        let on_screen = self.screen.as_mut().map_or(Ok(()), |screen| screen.apply(py, event));
        self.screen.take_if(|_| on_screen.is_err());
        let is_followed = self.partials.as_mut().map_or(Ok(true), |each| each.apply(py, event));
        self.partials.take_if(|_| !matches!(is_followed, Ok(true)));
        if shown.is_ok() {
            let tell = |listener: &Py<PyAny>| {
                listener.call1(py, (build(py, &event.to_json())?,)).map(drop)
            };
            *shown =
                on_screen.and(is_followed).and_then(|_| self.on_event.iter().try_for_each(tell));
        }
    }
}

/// Extends the string at `container[key]`, with no copy if nothing else holds it.
fn append(container: &Bound<PyAny>, key: &Bound<PyAny>, text: &str) -> PyResult<()> {
    static APPEND: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    APPEND
        .import(container.py(), "jmend._stream", "append")?
        .call1((container, key, text))
        .map(drop)
}
