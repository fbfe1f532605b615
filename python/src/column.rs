//! Repairs an Arrow column on all cores, with no Python object for a row.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;

use arrow_array::builder::{LargeStringBuilder, ListBuilder, StringBuilder};
use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch};
use arrow_schema::{ArrowError, DataType};
use jmend::{Outcome, Rule, Verdict};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3_arrow::PyTable;
use pyo3_arrow::input::AnyArray;

use crate::options::Options;

const SLICE_ROWS: usize = 2048;

type Read = fn(&dyn Array, usize) -> &[u8];

#[pyfunction]
pub fn repair_column(
    py: Python,
    options: &Options,
    column: AnyArray,
    gates: bool,
) -> PyResult<PyTable> {
    let (chunks, field) = column.into_chunked_array()?.into_inner();
    let read: Read = match field.data_type() {
        DataType::Utf8 => |array, row| array.as_string::<i32>().value(row).as_bytes(),
        DataType::LargeUtf8 => |array, row| array.as_string::<i64>().value(row).as_bytes(),
        DataType::Utf8View => |array, row| array.as_string_view().value(row).as_bytes(),
        DataType::Binary => |array, row| array.as_binary::<i32>().value(row),
        DataType::LargeBinary => |array, row| array.as_binary::<i64>().value(row),
        DataType::BinaryView => |array, row| array.as_binary_view().value(row),
        DataType::Null => |_, _| &[],
        other => {
            return Err(PyTypeError::new_err(format!("the column must hold strings, not {other}")));
        }
    };
    let slices = chunks.iter().flat_map(|chunk| {
        (0..chunk.len())
            .step_by(SLICE_ROWS)
            .map(|start| chunk.slice(start, SLICE_ROWS.min(chunk.len() - start)))
    });
    let slices: Vec<_> = slices.map(|slice| (slice, OnceLock::new())).collect();

    // Threads that end with the call leave nothing behind for a fork to trip over.
    let next = AtomicUsize::new(0);
    let take_one = || {
        let (slice, result) = slices.get(next.fetch_add(1, Ordering::Relaxed))?;
        Some(result.get_or_init(|| repair_slice(&options.options, slice, read, gates)))
    };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(slices.len());
    py.detach(|| {
        thread::scope(|scope| {
            (1..threads).for_each(|_| drop(scope.spawn(|| while take_one().is_some() {})));
            // Only this thread can see Ctrl-C.
            let check = |_| options.check().and_then(|()| Python::attach(|py| py.check_signals()));
            let done = std::iter::from_fn(take_one).try_for_each(check);
            next.store(slices.len(), Ordering::Relaxed);
            done
        })
    })?;
    let failed = |error: ArrowError| PyValueError::new_err(error.to_string());
    let batches =
        slices.into_iter().filter_map(|(_, result)| result.into_inner()).collect::<Result<_, _>>();
    PyTable::try_new(
        batches.map_err(failed)?,
        Columns::default().finish().map_err(failed)?.schema(),
    )
}

#[derive(Default)]
struct Columns {
    json: LargeStringBuilder,
    verdict: StringBuilder,
    codes: ListBuilder<StringBuilder>,
}

impl Columns {
    fn finish(mut self) -> Result<RecordBatch, ArrowError> {
        RecordBatch::try_from_iter_with_nullable([
            ("json", Arc::new(self.json.finish()) as ArrayRef, true),
            ("verdict", Arc::new(self.verdict.finish()), true),
            ("codes", Arc::new(self.codes.finish()), true),
        ])
    }
}

fn repair_slice(
    options: &jmend::Options,
    slice: &dyn Array,
    read: Read,
    gates: bool,
) -> Result<RecordBatch, ArrowError> {
    let (mut columns, nulls) = (Columns::default(), slice.logical_nulls());
    for row in 0..slice.len() {
        let is_present = nulls.as_ref().is_none_or(|nulls| nulls.is_valid(row));
        let outcome = is_present.then(|| options.repair(read(slice, row)).ok()).flatten();
        let verdict = outcome.as_ref().map_or(Verdict::Reject, Outcome::verdict);
        let is_shown = |outcome: &&Outcome| {
            if gates { verdict.is_accepted() } else { outcome.passes_checks() }
        };
        columns.json.append_option(outcome.as_ref().filter(is_shown).map(Outcome::json));
        columns.verdict.append_option(is_present.then(|| verdict.name()));
        let rules: BTreeSet<_> =
            outcome.iter().flat_map(|outcome| rules(outcome, verdict)).collect();
        columns
            .codes
            .append_option(is_present.then(|| rules.into_iter().map(|rule| Some(rule.code()))));
    }
    columns.finish()
}

fn rules(outcome: &Outcome, verdict: Verdict) -> impl Iterator<Item = Rule> {
    let findings =
        (verdict == Verdict::Review).then(|| outcome.report().findings).into_iter().flatten();
    outcome.records().map(|record| record.rule()).chain(findings.map(|finding| finding.rule))
}
