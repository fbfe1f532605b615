//! A retry, which Python drives step by step.

use pyo3::prelude::*;

use crate::answer::{Answer, answer};
use crate::errors::finished;
use crate::text::Text;

#[pyclass(module = "jmend._native")]
pub struct Exchange {
    pub exchange: Option<jmend::parts::Exchange>,
    pub gates: bool,
}

#[pymethods]
impl Exchange {
    fn prompt(&self) -> Option<&str> {
        self.exchange.as_ref()?.prompt()
    }

    fn reply(&mut self, text: &Bound<PyAny>, is_response: bool) -> PyResult<()> {
        let (exchange, reply) = (self.exchange.as_mut().ok_or_else(finished)?, Text::of(text)?);
        let bytes = reply.bytes();
        reply.work_on(text.py(), || {
            if is_response { exchange.reply_in_response(bytes) } else { exchange.reply(bytes) }
        });
        Ok(())
    }

    fn fail(&mut self, cause: &str) {
        self.exchange.iter_mut().for_each(|exchange| exchange.fail(&cause));
    }

    fn finish(&mut self, reports: bool) -> PyResult<Answer> {
        let result = self.exchange.take().ok_or_else(finished)?.finish();
        answer(if self.gates { result.and_then(jmend::Outcome::gate) } else { result }, reports)
    }
}
