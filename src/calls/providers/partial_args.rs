//! Vertex's streamed arguments: values, each with its path, in the order of the document.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag};
use nom::character::complete::{anychar, u64 as number};
use nom::combinator::{all_consuming, map_res, recognize, value};
use nom::multi::{many0, many1};
use nom::sequence::{delimited, preceded};
use nom::{IResult, Parser};

use crate::calls::field::Field;
use crate::json::quote;
use crate::text::Slice;

#[derive(Default)]
pub struct PartialArgs {
    json: String,
    /// Of the last value.
    path: Vec<Step>,
    /// The last value is a string, whose closing quote is not written.
    in_string: bool,
    string_goes_on: bool,
    has_cut_string: bool,
    is_broken: bool,
}

#[derive(PartialEq)]
enum Step {
    Key(String),
    Index(u64),
}

impl PartialArgs {
    pub fn add(&mut self, entry: Field) {
        let Some(path) = path(&entry.get("jsonPath").str()).ok().map(|(_, path)| path) else {
            self.is_broken = true;
            return;
        };
        let string = entry.get("stringValue");
        if !(self.string_goes_on && path == self.path) {
            self.has_cut_string |= self.string_goes_on;
            self.move_to(path);
            self.in_string = string.is_string();
            let scalar = entry.get("numberValue").or(entry.get("boolValue"));
            let is_null = || entry.members().any(|(key, _)| key.str().starts_with("null"));
            self.is_broken |= !self.in_string && !scalar.exists() && !is_null();
            self.json += match scalar.raw() {
                _ if self.in_string => "\"",
                "" => "null",
                scalar => scalar,
            };
        }
        if string.is_string() {
            self.json += string.raw().part(1..string.raw().len() - 1);
        }
        self.string_goes_on = self.in_string && entry.get("willContinue").is_true();
    }

    pub fn is_unfinished(&self) -> bool {
        self.string_goes_on || self.has_cut_string
    }

    /// `None` if the paths do not make one document.
    pub fn finish(mut self) -> Option<String> {
        self.close_to(0);
        (!self.is_broken).then(|| if self.json.is_empty() { "{}".to_owned() } else { self.json })
    }

    /// A key that comes again is written again, and the gate finds it repeated.
    fn move_to(&mut self, path: Vec<Step>) {
        let shared = self.path.iter().zip(&path).take_while(|(old, new)| old == new).count();
        let shared = shared.min(path.len() - 1).min(self.path.len().saturating_sub(1));
        self.close_to(shared + 1);
        for (depth, step) in path.iter().enumerate().skip(shared) {
            let sibling = self.path.get(depth).filter(|_| depth == shared);
            self.json += match (sibling, step) {
                (None, Step::Key(_)) => "{",
                (None, Step::Index(0)) => "[",
                (Some(Step::Key(_)), Step::Key(_)) => ",",
                (Some(Step::Index(last)), Step::Index(next))
                    if next.checked_sub(1) == Some(*last) =>
                {
                    ","
                }
                _ => {
                    self.is_broken = true;
                    ""
                }
            };
            if let Step::Key(key) = step {
                self.json += &(quote(key) + ":");
            }
        }
        self.path = path;
    }

    fn close_to(&mut self, depth: usize) {
        self.json.extend(std::mem::take(&mut self.in_string).then_some('"'));
        let closer = |step: &Step| if matches!(step, Step::Key(_)) { '}' } else { ']' };
        self.json.extend(self.path.iter().skip(depth).rev().map(closer));
    }
}

/// `$.a[0]['b c']`
fn path(text: &str) -> IResult<&str, Vec<Step>> {
    let key = alt((
        preceded(tag("."), is_not(".[")).map(str::to_owned),
        delimited(tag("["), |text| quoted(text, "'", "'\\"), tag("]")),
        delimited(tag("["), |text| quoted(text, "\"", "\"\\"), tag("]")),
    ));
    let index = delimited(tag("["), number, tag("]"));
    let step = alt((key.map(Step::Key), index.map(Step::Index)));
    all_consuming(preceded(tag("$"), many1(step))).parse(text)
}

/// A name in quotes has JSON's escapes, and one for its own quote (RFC 9535, section 2.3.1).
fn quoted<'t>(text: &'t str, quote: &str, stops: &str) -> IResult<&'t str, String> {
    let piece = alt((value("'", tag("\\'")), recognize((tag("\\"), anychar))));
    let plain = is_not(stops).map(|plain: &str| plain.replace('"', "\\\""));
    let body = many0(alt((piece.map(str::to_owned), plain)));
    let decoded = map_res(body, |pieces| serde_json::from_str(&format!("\"{}\"", pieces.concat())));
    delimited(tag(quote), decoded, tag(quote)).parse(text)
}
