//! CSV, as a spreadsheet saves it.

use std::io::Read;

use csv::{ErrorKind, ReaderBuilder, StringRecord};
use jmend::__private::{find_header, is_same_name};
use serde_json::json;

use super::{Sink, unusable};
use crate::input::{Input, NAME_THE_ENCODING};
use crate::status::Trouble;

const HEADER_WITHIN: u64 = 256 << 10;
/// Added as a last row. A quote that is never closed takes all that follows, and so this too.
const LAST_ROW: &str = "\n\0end";

pub fn read(mut input: Input, fields: &[String], sink: Sink) -> Result<(), Trouble> {
    let start = input.peek(HEADER_WITHIN)?;
    let Some((separator, index, _)) = find_header(&String::from_utf8_lossy(&start), &fields[0])
    else {
        let cause = format!(
            "no row is a header with the column {} and an id; name the replies' column with --text",
            json!(fields[0])
        );
        return Err(unusable(&input, &cause));
    };
    let mut builder = ReaderBuilder::new();
    let reader = builder
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(input.reader().chain(LAST_ROW.as_bytes()));
    // The reader starts a record between the CR and the LF before it, and so a line early.
    let lag = u64::from(
        start.split(|&byte| byte == b'\n').next().is_some_and(|line| line.ends_with(b"\r")),
    );
    let read = each_row(reader.into_records().skip(index), lag, fields, sink);
    read.map_err(|cause| unusable(&input, &cause))
}

fn each_row(
    records: impl Iterator<Item = csv::Result<StringRecord>>,
    lag: u64,
    fields: &[String],
    sink: Sink,
) -> Result<(), String> {
    let mut records = records.map(|record| {
        record.map_err(|error| match error.kind() {
            ErrorKind::Utf8 { pos: Some(place), .. } => {
                format!("line {} is not UTF-8{NAME_THE_ENCODING}", place.line() + lag)
            }
            _ => error.to_string(),
        })
    });
    let header = records.next().transpose()?.unwrap_or_default();
    let as_asked = |name| {
        fields.iter().find(|field| *field == name).or(fields
            .iter()
            .find(|field| is_same_name(field, name) && !header.iter().any(|exact| exact == *field)))
    };
    let names = Vec::from_iter(
        header.iter().map(str::trim).map(|name| as_asked(name).map_or(name, String::as_str)),
    );
    for record in records {
        let record = record?;
        let line = record.position().map_or(0, csv::Position::line) + lag;
        if record.iter().any(|cell| cell.ends_with(LAST_ROW)) {
            return Err(format!("line {line} opens a quote that is never closed"));
        }
        if record.iter().all(|cell| cell.trim().is_empty() || cell == &LAST_ROW[1..])
            || record == header
        {
            continue;
        }
        let mut members = Vec::new();
        for (column, cell) in record.iter().enumerate() {
            match (names.get(column).filter(|name| !name.is_empty()), cell.trim()) {
                (None, "") => {}
                (None, _) => {
                    return Err(format!(
                        "line {line} has a cell in column {}, which has no name; name it, or quote a cell that holds the separator",
                        column + 1
                    ));
                }
                (Some(name), "") if *name != fields[0] => {
                    members.push(format!("{}:null", json!(name)))
                }
                (Some(name), cell) => members.push(format!("{}:{}", json!(name), json!(cell))),
            }
        }
        if !sink(line, format!("{{{}}}", members.join(",")).as_bytes(), true) {
            break;
        }
    }
    Ok(())
}
