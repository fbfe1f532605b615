//! Calls written as Python: `[f(a=1), g(b="x")]` and `search.call(query="x")`.
//!
//! Strings are read here, as Python reads them. The gate reads the other literals, and refuses
//! expressions.

use super::cursor::Cursor;
use crate::json::quote;
use crate::rule::Rule;
use crate::text::Slice;

const NOT_NAMED: &str = "each argument must be written as name=value";
const SIMPLE_ESCAPES: [(char, char); 10] = [
    ('\\', '\\'),
    ('\'', '\''),
    ('"', '"'),
    ('a', '\x07'),
    ('b', '\x08'),
    ('f', '\x0C'),
    ('n', '\n'),
    ('r', '\r'),
    ('t', '\t'),
    ('v', '\x0B'),
];

impl Cursor<'_> {
    pub fn python_list(&mut self) -> Option<()> {
        self.eat("[")?;
        self.python_call()?;
        while self.eat(",").is_some() && self.python_call().is_some() {}
        if self.eat("]").is_none() {
            self.last().is_open = true;
        }
        Some(())
    }

    /// One call, or one to a line.
    pub fn python_lines(&mut self) -> Option<()> {
        self.python_call()?;
        while self.python_call().is_some() {}
        Some(())
    }

    fn python_call(&mut self) -> Option<()> {
        let rest = self.rest;
        let name = self.word()?;
        if !self.rest.starts_with('(') || name.contains(':') {
            self.rest = rest;
            return None;
        }
        self.skip(1);
        self.start(name.strip_suffix(".call").unwrap_or(name));
        let mut members = Vec::new();
        while !self.sees(")")
            && let Some(member) = self.python_argument()
        {
            members.push(member);
        }
        let is_open = self.eat(")").is_none();
        self.set_arguments(&format!("{{{}}}", members.join(", ")), is_open);
        Some(())
    }

    /// One argument and its comma, as a member. `None` at the end of the text.
    fn python_argument(&mut self) -> Option<String> {
        let rest = self.rest.trim_start();
        let len = rest.find(|next: char| !unicode_ident::is_xid_continue(next) && next != '-')?;
        let (name, after_name) = rest.halves(len);
        if !name.is_empty()
            && let Some(value) = after_name.trim_start().strip_prefix('=')
        {
            self.rest = value;
        } else {
            self.last().fault(Rule::MalformedCall, NOT_NAMED);
            self.rest = rest;
        }
        let json = self.python_value()?;
        self.eat(",");
        Some(format!("{}: {}", quote(name), json.trim()))
    }

    /// The text up to the end of the argument, with its strings as JSON. `None` at the end of the text.
    fn python_value(&mut self) -> Option<String> {
        let mut json = String::new();
        let mut depth = 0usize;
        loop {
            let next = self.rest.chars().next()?;
            if depth == 0 && ",)".contains(next) {
                return Some(json);
            }
            let starts_token = !json.ends_with(unicode_ident::is_xid_continue);
            if starts_token && let Some(text) = self.python_strings(depth) {
                json += &quote(&text);
                continue;
            }
            match next {
                '{' | '[' | '(' => depth += 1,
                '}' | ']' | ')' => depth = depth.saturating_sub(1),
                _ => {}
            }
            // To the gate, `a=1 "b": 2` would start another member, and `a=7 // 2` a comment.
            let leaves_value =
                depth == 0 && "}]:".contains(next) && !json.trim_start().starts_with(['{', '[']);
            if leaves_value || next == '/' {
                self.last().fault(Rule::MalformedCall, "each value must be a literal");
            }
            json.push(next);
            self.skip(next.len_utf8());
        }
    }

    /// Python joins literals that stand side by side. In a list, that is as likely a lost comma.
    fn python_strings(&mut self, depth: usize) -> Option<String> {
        let mut text = self.python_string()?;
        while depth == 0 && (self.sees("\"") || self.sees("'")) {
            self.rest = self.rest.trim_start();
            text += &self.python_string()?;
        }
        Some(text)
    }

    /// The text of the string literal that is next. One that never ends takes all the rest.
    fn python_string(&mut self) -> Option<String> {
        let body = self.rest.strip_prefix(['r', 'R', 'u', 'U']).unwrap_or(self.rest);
        let is_raw = self.rest.starts_with(['r', 'R']);
        let closer =
            ["\"\"\"", "'''", "\"", "'"].into_iter().find(|closer| body.starts_with(closer))?;
        self.rest = body.part(closer.len()..);
        let mut text = String::new();
        while let Some(next) = self.rest.chars().next() {
            if let Some(rest) = self.rest.strip_prefix(closer) {
                self.rest = rest;
                break;
            }
            self.skip(next.len_utf8());
            match (next, self.rest.chars().next()) {
                ('\\', Some('\r')) if is_raw => text.push(next),
                ('\\', Some(escaped)) if is_raw => {
                    text.extend([next, escaped]);
                    self.skip(escaped.len_utf8());
                }
                ('\\', Some(escaped)) => text.extend(self.python_escape(escaped)),
                // Python reads each kind of line break in its source as one line feed.
                ('\r', Some('\n')) => {}
                ('\r', _) => text.push('\n'),
                _ => text.push(next),
            }
        }
        Some(text)
    }

    /// What a backslash and `letter` stand for. Python keeps a backslash that starts no escape.
    fn python_escape(&mut self, letter: char) -> Option<char> {
        if let Some(&(_, meant)) = SIMPLE_ESCAPES.iter().find(|(simple, _)| *simple == letter) {
            self.skip(1);
            return Some(meant);
        }
        let escape = match letter {
            '\n' | '\r' => {
                self.skip(if self.rest.starts_with("\r\n") { 2 } else { 1 });
                return None;
            }
            '0'..='7' => octal(self.rest),
            'x' => hexadecimal(self.rest, "x00".len()),
            'u' => hexadecimal(self.rest, "u0000".len()).or_else(|| surrogate_pair(self.rest)),
            'U' => hexadecimal(self.rest, "U00000000".len()),
            // `\N{DASH}` would need the names of all characters.
            'N' => None,
            _ => return Some('\\'),
        };
        let Some(Escape { meant, len }) = escape else {
            self.last().fault(Rule::MalformedCall, "write a character in place of its escape");
            return None;
        };
        self.skip(len);
        Some(meant)
    }
}

/// An escape that gives a character by its number.
struct Escape {
    meant: char,
    /// How many bytes it takes after its backslash.
    len: usize,
}

fn octal(rest: &str) -> Option<Escape> {
    let len =
        rest.bytes().take("377".len()).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    let meant = char::from_u32(u32::from_str_radix(rest.part(..len), 8).ok()?)?;
    Some(Escape { meant, len })
}

/// `rest` starts with the escape's letter, and `len` counts that too.
fn hexadecimal(rest: &str, len: usize) -> Option<Escape> {
    let digits = rest.get(1..len).filter(|digits| !digits.starts_with('+'))?;
    let meant = char::from_u32(u32::from_str_radix(digits, 16).ok()?)?;
    Some(Escape { meant, len })
}

/// A pair of surrogates is one character here, as it is once it has been through JSON.
fn surrogate_pair(rest: &str) -> Option<Escape> {
    let len = r"ud83d\ude00".len();
    let meant = serde_json::from_str(&format!("\"\\{}\"", rest.get(..len)?)).ok()?;
    Some(Escape { meant, len })
}
