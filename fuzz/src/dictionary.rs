//! The words that libFuzzer splices into inputs. Most come from the tables of markers and of rules.

use std::collections::BTreeSet;

use jmend::__private::{label_words, marker_names};
use jmend::Rule;

const LONGEST_WORD: usize = 48;
const SCHEMA_WORDS: &str = "type properties required items prefixItems additionalProperties \
    patternProperties anyOf oneOf allOf not if then else enum const default format pattern $ref $defs \
    minimum maximum multipleOf minLength maxLength minItems maxItems uniqueItems nullable # \
    string integer number boolean array object null date date-time";

fn markers() -> impl Iterator<Item = String> {
    let frames = [("<", ">"), ("</", ">"), ("<|", "|>")];
    let tags = marker_names()
        .flat_map(move |name| frames.map(|(open, close)| format!("{open}{name}{close}")));
    tags.chain(label_words().map(|label| format!("\n{label}: ")))
}

/// The words and the runs of marks in each example and in its files.
fn of_examples() -> impl Iterator<Item = &'static [u8]> {
    let texts = Rule::ALL.iter().flat_map(|rule| {
        let files = rule.example().files.iter().map(|(_, text)| text.as_bytes());
        files.chain([rule.example().input])
    });
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    texts.flat_map(move |text| text.chunk_by(move |a, b| is_in_word(a) == is_in_word(b)))
}

/// In libFuzzer's format.
pub fn text() -> String {
    let keywords = SCHEMA_WORDS.split(' ').map(|word| format!("\"{word}\""));
    let words = markers().chain(keywords).map(String::into_bytes);
    let words = BTreeSet::from_iter(words.chain(of_examples().map(<[u8]>::to_vec)));
    let line = |word: &Vec<u8>| {
        format!("\"{}\"\n", String::from_iter(word.iter().map(|byte| format!("\\x{byte:02X}"))))
    };
    words.iter().filter(|word| (2..=LONGEST_WORD).contains(&word.len())).map(line).collect()
}
