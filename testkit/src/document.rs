//! A document with a known value, as tokens that can be respelled or damaged one by one.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::words::Words;
use crate::{Case, pick};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Opener,
    Closer,
    Comma,
    Colon,
    Key,
    String,
    Number,
    Literal,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    /// The white space before it.
    pub space: String,
    pub text: String,
    /// The JSON Pointer of the value that it belongs to.
    pub path: String,
    /// It stands directly in an array.
    pub in_array: bool,
}

#[derive(Clone)]
pub struct Document {
    pub tokens: Vec<Token>,
    pub meant: Value,
}

#[derive(Clone, Copy)]
enum Layout {
    Compact,
    Spaced,
    Indented(usize),
}

impl Document {
    /// An object or an array: generated, or half the time a real one if `words` has any.
    pub fn generate(rng: &mut Rng, words: &Words) -> Self {
        let meant = match words.documents.is_empty() || rng.bool() {
            true => container(rng, words, 0),
            false => words.documents[rng.usize(..words.documents.len())].clone(),
        };
        let layouts = [
            Layout::Compact,
            Layout::Spaced,
            Layout::Spaced,
            Layout::Indented(2),
            Layout::Indented(2),
            Layout::Indented(4),
        ];
        let mut writer =
            Writer { layout: pick(rng, &layouts), tokens: Vec::new(), space: String::new(), rng };
        writer.value(&meant, "", 0, false);
        Self { tokens: writer.tokens, meant }
    }

    pub fn text(&self) -> String {
        self.tokens.iter().flat_map(|token| [&*token.space, &token.text]).collect()
    }

    pub fn case(&self) -> Case {
        Case { text: self.text(), meant: self.meant.clone() }
    }

    /// The index of a random token that passes `test`.
    pub fn find(&self, rng: &mut Rng, test: impl Fn(&Token) -> bool) -> Option<usize> {
        rng.choice(
            (0..self.tokens.len()).filter(|&index| test(&self.tokens[index])).collect::<Vec<_>>(),
        )
    }

    /// Makes the scalar at `index` mean `value`, written as `text`.
    pub fn replace(&mut self, index: usize, value: impl Into<Value>, text: String) -> Option<()> {
        *self.meant.pointer_mut(&self.tokens[index].path)? = value.into();
        self.tokens[index].text = text;
        Some(())
    }

    /// Makes `text` one of its strings, if it has any.
    pub fn plant(&mut self, rng: &mut Rng, text: &str) -> Option<()> {
        self.replace(
            self.find(rng, |token| token.kind == Kind::String)?,
            text,
            json!(text).to_string(),
        )
    }

    /// The index of the closer that matches the opener at `index`.
    pub fn closer_of(&self, index: usize) -> Option<usize> {
        let matches =
            |token: &Token| token.kind == Kind::Closer && token.path == self.tokens[index].path;
        self.tokens.iter().position(matches)
    }
}

impl Token {
    /// The text of a key or a string that is still strict.
    pub fn decoded(&self) -> Option<String> {
        serde_json::from_str(&self.text)
            .ok()
            .filter(|_| matches!(self.kind, Kind::Key | Kind::String))
    }
}

fn container(rng: &mut Rng, words: &Words, depth: usize) -> Value {
    let len = rng.usize(usize::from(depth == 0)..6 - depth);
    match rng.usize(..if depth == 0 { 12 } else { 5 }) {
        0 => (0..len).map(|_| value(rng, words, depth + 1)).collect(),
        1 => {
            let kind = rng.usize(..6);
            (0..len).map(|_| scalar(rng, words, kind)).collect()
        }
        // Records that share their keys.
        2 => {
            let columns: Vec<_> =
                (0..rng.usize(1..4)).map(|_| (words.key(rng), rng.usize(..8))).collect();
            let mut record = || {
                columns
                    .iter()
                    .map(|&(key, kind)| (key.to_owned(), scalar(rng, words, kind)))
                    .collect::<Map<_, _>>()
            };
            (0..len).map(|_| record()).collect()
        }
        _ => (0..len)
            .map(|_| (words.key(rng).to_owned(), value(rng, words, depth + 1)))
            .collect::<Map<_, _>>()
            .into(),
    }
}

fn value(rng: &mut Rng, words: &Words, depth: usize) -> Value {
    match rng.usize(..11) {
        8.. if depth < 4 => container(rng, words, depth),
        kind => scalar(rng, words, kind),
    }
}

fn scalar(rng: &mut Rng, words: &Words, kind: usize) -> Value {
    match kind {
        4 => json!(rng.i64(-50..5000)),
        5 => json!(f64::from(rng.i32(-9999..99999)) / pick(rng, &[10.0, 100.0, 1e9])),
        6 => json!(rng.bool()),
        7 if rng.bool() => Value::Null,
        _ => words.string(rng).into(),
    }
}

struct Writer<'a> {
    rng: &'a mut Rng,
    layout: Layout,
    tokens: Vec<Token>,
    space: String,
}

impl Writer<'_> {
    fn push(&mut self, kind: Kind, text: impl Into<String>, path: &str, in_array: bool) {
        let (space, text, path) = (std::mem::take(&mut self.space), text.into(), path.to_owned());
        self.tokens.push(Token { kind, space, text, path, in_array });
    }

    fn value(&mut self, value: &Value, path: &str, depth: usize, in_array: bool) {
        let (brackets, items): (_, Vec<_>) = match value {
            Value::Array(elements) => {
                (["[", "]"], elements.iter().map(|element| (None, element)).collect())
            }
            Value::Object(members) => {
                let mut members: Vec<_> =
                    members.iter().map(|(key, value)| (Some(key), value)).collect();
                // Objects in one list keep one order, as real records do.
                if !in_array {
                    self.rng.shuffle(&mut members);
                }
                (["{", "}"], members)
            }
            Value::String(_) => return self.push(Kind::String, value.to_string(), path, in_array),
            Value::Number(_) => return self.push(Kind::Number, value.to_string(), path, in_array),
            _ => return self.push(Kind::Literal, value.to_string(), path, in_array),
        };
        self.push(Kind::Opener, brackets[0], path, in_array);
        for (index, (key, item)) in items.iter().enumerate() {
            if index > 0 {
                self.push(Kind::Comma, ",", path, value.is_array());
            }
            self.space = self.gap(depth + 1, index > 0);
            let segment =
                key.map_or(index.to_string(), |key| key.replace('~', "~0").replace('/', "~1"));
            let path = format!("{path}/{segment}");
            if let Some(key) = key {
                self.push(Kind::Key, json!(key).to_string(), &path, false);
                self.push(Kind::Colon, ":", &path, false);
                self.space =
                    if matches!(self.layout, Layout::Compact) { "" } else { " " }.to_owned();
            }
            self.value(item, &path, depth + 1, value.is_array());
        }
        if !items.is_empty() {
            self.space = self.gap(depth, false);
        }
        self.push(Kind::Closer, brackets[1], path, in_array);
    }

    fn gap(&self, depth: usize, after_comma: bool) -> String {
        match self.layout {
            Layout::Indented(width) => format!("\n{}", " ".repeat(width * depth)),
            Layout::Spaced if after_comma => " ".to_owned(),
            _ => String::new(),
        }
    }
}
