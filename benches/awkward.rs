//! Inputs that are built to be slow, at any length.

pub type Input = (&'static str, Vec<u8>);

/// A name, a start, a part that is repeated, and an end.
#[rustfmt::skip]
const REPEATS: &[(&str, &str, &[u8], &str)] = &[
    ("only quotes", "", b"\"", ""),
    ("only apostrophes", "[", b"'", ""),
    ("only openers", "", b"[", ""),
    ("only open braces", "", b"{", ""),
    ("only closers", "", b"]}", ""),
    ("only commas", "[", b",", "]"),
    ("only full-width commas", "{\"a\":", "，".as_bytes(), ""),
    ("only colons", "{\"a\"", b":", "1}"),
    ("only backslashes", "[\"", b"\\", "\"]"),
    ("only backticks", "", b"`", ""),
    ("endless inner quotes", "{\"a\": \"", b"say \"hi\" and ", "\"}"),
    ("glued inner quotes", "{\"a\": \"", b"a\"", "}"),
    ("unpaired quotes", "", b"[1,'", ""),
    ("missing commas", "[", b"1 ", "]"),
    ("missing colons", "{", b"\"a\" \"b\" ", "}"),
    ("bare words", "[", b"word, ", "]"),
    ("wrong brackets", "[", b"{\"a\": [1}], ", "]"),
    ("candidate values", "", b"Try {\"a\": 1} or\n{\"b\": 2}\n", ""),
    ("values back to back", "", b"{}[1]", ""),
    ("scalars back to back", "", b"1 ", ""),
    ("broken candidates", "", b"{\"a\": x y}\nor\n", ""),
    ("cut candidates", "", b"```json\n{\"a\": [1,\n```\n", ""),
    ("braces in prose", "", b"a {b} c [d] {e: ", ""),
    ("citations", "", b"see [1] ", "\n{\"a\": 1}"),
    ("prose after a value", "{\"a\": 1}\n", b"that is it, i think ", ""),
    ("the word assistant", "{\"a\": 1}\n", b"The assistant can help. ", ""),
    ("fences", "", b"```\n", ""),
    ("tags", "", b"<a><|b|></a>", ""),
    ("half tags", "", b"<a b", ""),
    ("an open comment", "{\"a\": 1 /*", b"text ", ""),
    ("comments", "[1", b" // a\n", "]"),
    ("open comments", "[", b"/* ", ""),
    ("an open reasoning block", "<think>", b"so {\"a\": [1] <b> ", ""),
    ("one huge string", "[\"", b"text ", "\"]"),
    ("one huge cut string", "[\"", b"text, (a) ", ""),
    ("one huge number", "[", b"7", "]"),
    ("one run of spaces", "[1,", b" ", "2]"),
    ("one run of line breaks", "[1 x", b"\n", "2]"),
    ("raw tabs", "[\"", b"\t", ""),
    ("raw line breaks", "{\"a\": \"", b"line\n", "\"}"),
    ("escapes before words", "[\"", b"\\na\\tb", "\"]"),
    ("unknown escapes", "[\"", b"\\q\\x\\n", "\"]"),
    ("invalid UTF-8", "", b"\xFF", ""),
    ("invalid UTF-8 in a string", "[\"", b"a\xFF", "\"]"),
    ("deep and shallow in turn", "[", b"[[[[[[[[[[[[[[[[[1]]]]]]]]]]]]]]]]],", "1]"),
    ("one repeated key", "{", b"\"a\": [1.0], \"a\": [1], ", "\"b\": 1}"),
    ("bracketed notes", "[", b"\"(a b)\", ", "1,]"),
];

pub fn repeat(start: &str, part: &[u8], end: &str, len: usize) -> Vec<u8> {
    [start.as_bytes(), &part.repeat(len / part.len()), end.as_bytes()].concat()
}

/// `start`, then as many of `item` as make `len` bytes with commas between them, then `end`.
pub fn list(start: &str, item: impl Fn(usize) -> String, end: &str, len: usize) -> Vec<u8> {
    let items = Vec::from_iter((0..len / (item(0).len() + 1)).map(item));
    [start, &items.join(","), end].concat().into_bytes()
}

pub fn texts(len: usize) -> Vec<Input> {
    let repeats =
        REPEATS.iter().map(|&(name, start, part, end)| (name, repeat(start, part, end, len)));
    // At 10 MB there are a million.
    let keys = list("{", |key| format!("\"{key:05x}\":1"), "}", len);
    let mut random = fastrand::Rng::with_seed(1);
    let marks = b"{}[]\"\"'',,::  \n\\a1";
    let noise = (0..len).map(|_| marks[random.usize(..marks.len())]).collect();
    repeats.chain([("distinct keys", keys), ("random punctuation", noise)]).collect()
}
