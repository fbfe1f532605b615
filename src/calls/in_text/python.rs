//! Calls written as Python: `[f(a=1), g(b="x")]` and `search.call(query="x")`.
//!
//! Strings are read here, as Python reads them. The gate reads the other literals, and refuses
//! expressions.

use super::cursor::Cursor;
use crate::calls::arguments::Arguments;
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
        let Some(name) =
            self.word().filter(|name| self.rest.starts_with('(') && !name.contains(':'))
        else {
            self.rest = rest;
            return None;
        };
        self.skip(1);
        self.start(name.strip_suffix(".call").unwrap_or(name));
        let members = Vec::from_iter(std::iter::from_fn(|| {
            (!self.sees(")")).then(|| self.python_argument())?
        }));
        let is_open = self.eat(")").is_none();
        (self.last().arguments, self.last().is_open) =
            (Arguments::of(&format!("{{{}}}", members.join(", "))), is_open);
        Some(())
    }

    /// One argument and its comma, as a member. `None` at the end of the text.
    fn python_argument(&mut self) -> Option<String> {
        let rest = self.rest.trim_start();
        let len = rest.find(|next: char| !unicode_ident::is_xid_continue(next) && next != '-')?;
        let value = rest.part(len..).trim_start().strip_prefix('=').filter(|_| len > 0);
        if value.is_none() {
            self.last().fault(Rule::MalformedCall, NOT_NAMED);
        }
        self.rest = value.unwrap_or(rest);
        let (mut json, mut depth) = (String::new(), 0usize);
        loop {
            let next = self.rest.chars().next()?;
            if depth == 0 && ",)".contains(next) {
                break;
            }
            let starts_token = !json.ends_with(unicode_ident::is_xid_continue);
            if starts_token && let Some(text) = self.python_strings(depth == 0) {
                json += &quote(&text);
                continue;
            }
            depth = (depth + usize::from("{[(".contains(next)))
                .saturating_sub("}])".contains(next).into());
            // These would start another member, or a comment, in what the gate reads.
            if depth == 0 && "}]:".contains(next) && !json.trim_start().starts_with(['{', '['])
                || next == '/'
            {
                self.last().fault(Rule::MalformedCall, "each value must be a literal");
            }
            json.push(next);
            self.skip(next.len_utf8());
        }
        self.eat(",");
        Some(format!("{}: {}", quote(rest.part(..len)), json.trim()))
    }

    /// Python joins literals that stand side by side. In a list, that is as likely a lost comma.
    fn python_strings(&mut self, may_join: bool) -> Option<String> {
        let mut text = self.python_string()?;
        while may_join && (self.sees("\"") || self.sees("'")) {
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
                ('\\', Some(escaped)) if is_raw => {
                    text.extend([next, escaped]);
                    self.skip(escaped.len_utf8());
                }
                ('\\', Some(escaped)) => text.extend(self.python_escape(escaped)),
                // Python reads each kind of line break in its source as one line feed.
                ('\r', Some('\n')) => {}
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
        let (start, len, radix) = match letter {
            '\n' => {
                self.skip(1);
                return None;
            }
            '0'..='7' => (
                0,
                self.rest.bytes().take(3).take_while(|digit| (b'0'..=b'7').contains(digit)).count(),
                8,
            ),
            'x' => (1, 2, 16),
            'u' => (1, 4, 16),
            'U' => (1, 8, 16),
            'N' => (0, 0, 16),
            _ => return Some('\\'),
        };
        // A pair of surrogates is one character here, as it is once it has been through JSON.
        let pair = self
            .rest
            .get(..11)
            .and_then(|pair| serde_json::from_str::<char>(&format!("\"\\{pair}\"")).ok());
        let digits = self.rest.get(start..start + len).filter(|digits| !digits.starts_with('+'));
        let single =
            digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, radix).ok()?));
        match (single, pair) {
            (Some(_), _) => self.skip(start + len),
            (_, Some(_)) => self.skip(11),
            _ => self.last().fault(Rule::MalformedCall, "write a character in place of its escape"),
        }
        single.or(pair)
    }
}
