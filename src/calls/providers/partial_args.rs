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
    /// The path of the last value.
    path: Vec<PathSegment>,
    /// The last value is a string, whose closing quote is not written.
    in_string: bool,
    /// The next entry is to go on with that string.
    string_goes_on: bool,
    /// An entry that was to go on with a string did not.
    has_cut_string: bool,
    /// The entries do not make one document.
    is_broken: bool,
}

/// One part of a `jsonPath`: `.a` or `[0]`.
#[derive(PartialEq)]
enum PathSegment {
    Key(String),
    Index(u64),
}

impl PartialArgs {
    pub fn add(&mut self, entry: Field) {
        let json_path = entry.get("jsonPath").str();
        let Ok((_, path)) = path(&json_path) else {
            self.is_broken = true;
            return;
        };
        let string = entry.get("stringValue");
        let continues_string = self.string_goes_on && path == self.path;
        if !continues_string {
            self.has_cut_string |= self.string_goes_on;
            self.move_to(path);
            self.start_value(entry);
        }
        if string.is_string() {
            self.json += string.raw().part(1..string.raw().len() - 1);
        }
        self.string_goes_on = self.in_string && entry.get("willContinue").is_true();
    }

    /// Writes the value of `entry`, or only the opening quote if that is a string.
    fn start_value(&mut self, entry: Field) {
        self.in_string = entry.get("stringValue").is_string();
        let scalar = entry.get("numberValue").or(entry.get("boolValue"));
        if self.in_string {
            self.json.push('"');
        } else if scalar.exists() {
            self.json += scalar.raw();
        } else {
            let is_null = entry.members().any(|(key, _)| key.str().starts_with("null"));
            self.is_broken |= !is_null;
            self.json += "null";
        }
    }

    pub fn is_unfinished(&self) -> bool {
        self.string_goes_on || self.has_cut_string
    }

    /// `None` if the paths do not make one document.
    pub fn finish(mut self) -> Option<String> {
        self.close_to(0);
        if self.is_broken {
            return None;
        }
        Some(if self.json.is_empty() { "{}".to_owned() } else { self.json })
    }

    /// Writes all that stands between the last value and the one at `path`. A key that comes again
    /// is written again, and the gate finds it repeated.
    fn move_to(&mut self, path: Vec<PathSegment>) {
        let shared = self.path.iter().zip(&path).take_while(|(old, new)| old == new).count();
        let shared = shared.min(path.len() - 1).min(self.path.len().saturating_sub(1));
        self.close_to(shared + 1);
        for (depth, segment) in path.iter().enumerate().skip(shared) {
            let sibling = if depth == shared { self.path.get(depth) } else { None };
            match segment.mark_after(sibling) {
                Some(mark) => self.json.push(mark),
                None => self.is_broken = true,
            }
            if let PathSegment::Key(key) = segment {
                self.json += &(quote(key) + ":");
            }
        }
        self.path = path;
    }

    /// Ends the last value, and closes all but the outer `depth` of the containers around it.
    fn close_to(&mut self, depth: usize) {
        if std::mem::take(&mut self.in_string) {
            self.json.push('"');
        }
        self.json.extend(self.path.iter().skip(depth).rev().map(PathSegment::closer));
    }
}

impl PathSegment {
    /// The opener of its container, or the comma after its `sibling`. `None` if it cannot come there.
    fn mark_after(&self, sibling: Option<&Self>) -> Option<char> {
        match (sibling, self) {
            (None, Self::Key(_)) => Some('{'),
            (None, Self::Index(0)) => Some('['),
            (Some(Self::Key(_)), Self::Key(_)) => Some(','),
            (Some(Self::Index(last)), Self::Index(next)) if next.checked_sub(1) == Some(*last) => {
                Some(',')
            }
            _ => None,
        }
    }

    fn closer(&self) -> char {
        match self {
            Self::Key(_) => '}',
            Self::Index(_) => ']',
        }
    }
}

/// `$.a[0]['b c']`
fn path(text: &str) -> IResult<&str, Vec<PathSegment>> {
    let key = alt((
        preceded(tag("."), is_not(".[")).map(str::to_owned),
        delimited(tag("["), |text| quoted(text, "'", "'\\"), tag("]")),
        delimited(tag("["), |text| quoted(text, "\"", "\"\\"), tag("]")),
    ));
    let index = delimited(tag("["), number, tag("]"));
    let segment = alt((key.map(PathSegment::Key), index.map(PathSegment::Index)));
    all_consuming(preceded(tag("$"), many1(segment))).parse(text)
}

/// A name in quotes has JSON's escapes, and one for its own quote (RFC 9535, section 2.3.1).
fn quoted<'t>(text: &'t str, quote: &str, stops: &str) -> IResult<&'t str, String> {
    let piece = alt((value("'", tag("\\'")), recognize((tag("\\"), anychar))));
    let plain = is_not(stops).map(|plain: &str| plain.replace('"', "\\\""));
    let body = many0(alt((piece.map(str::to_owned), plain)));
    let decoded = map_res(body, |pieces| serde_json::from_str(&format!("\"{}\"", pieces.concat())));
    delimited(tag(quote), decoded, tag(quote)).parse(text)
}
