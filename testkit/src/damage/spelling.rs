//! Values written as some other notation would have them.

use fastrand::Rng;
use jmend::__private::Slice;
use serde_json::{Value, json};

use crate::cosmetic::with_raw_quotes;
use crate::document::{Document, Kind};
use crate::pick;
use crate::words::Words;

/// Respells one string that passes `test`, or half the time all of them.
fn respell(
    document: &mut Document,
    rng: &mut Rng,
    test: impl Fn(&str, bool) -> bool,
    spell: impl Fn(&str, &str) -> String,
) -> Option<()> {
    let fits = |token: &crate::document::Token| {
        token.kind == Kind::String
            && token.decoded().is_some_and(|text| test(&text, token.in_array))
    };
    let (one, all) = (document.find(rng, fits)?, rng.bool());
    for (_, token) in document
        .tokens
        .iter_mut()
        .enumerate()
        .filter(|(index, token)| fits(token) && (all || *index == one))
    {
        token.text = spell(&token.decoded()?, &token.text);
    }
    Some(())
}

pub fn bare_word(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let is_word = |text: &str, _| {
        let is_literal = ["true", "false", "null", "none"].contains(&&*text.to_lowercase());
        text.starts_with(char::is_alphabetic)
            && !is_literal
            && text.chars().all(|c| c.is_alphanumeric() || "_-./@".contains(c))
    };
    respell(document, rng, is_word, |text, _| text.to_owned())
}

/// In a list, a comma would split the sentence for any reader.
pub fn bare_sentence(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let is_sentence = |text: &str, in_array| {
        let is_one_line =
            !text.contains(['"', '\\', '\n', '\t', '{', '}', '[', ']']) && text == text.trim();
        text.starts_with(char::is_alphabetic)
            && text.contains(' ')
            && is_one_line
            && !(in_array && text.contains(','))
    };
    respell(document, rng, is_sentence, |text, _| text.to_owned())
}

fn between<'a>(quote: &'a str) -> impl Fn(&str, &str) -> String + 'a {
    move |text, _| format!("{quote}{}{quote}", text.replace('\\', "\\\\"))
}

pub fn backticks(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    respell(document, rng, |_, _| true, between("`"))
}

pub fn triple_quotes(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let quote = pick(rng, &["\"\"\"", "'''"]);
    respell(document, rng, |_, _| true, between(quote))
}

pub fn concatenation(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let joint = pick(rng, &[" + ", " +\n    ", "+"]);
    let split = |text: &str, _: &str| {
        let (head, rest) = text.halves(text.find(' ').unwrap_or(0));
        format!("{}{joint}{}", json!(head), json!(rest))
    };
    respell(document, rng, |text, _| text.contains(' '), split)
}

pub fn over_escaped(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let escape = |text: &str| {
        Some(json!(text).to_string()).map(|quoted| quoted.part(1..quoted.len() - 1).to_owned())
    };
    let escapes_space = rng.bool();
    document.find(rng, |token| token.decoded().is_some())?;
    for token in &mut document.tokens {
        token.text = escape(&token.text)?;
        if escapes_space {
            token.space = escape(&token.space)?;
        }
    }
    Some(())
}

pub fn doubled_braces(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let everywhere = rng.bool();
    for token in document.tokens.iter_mut().filter(|token| matches!(&*token.text, "{" | "}")) {
        if everywhere || token.path.is_empty() {
            token.text = token.text.repeat(2);
        }
    }
    Some(())
}

fn delimit_all(document: &mut Document, quote: &str) -> Option<()> {
    for token in document.tokens.iter_mut().filter(|token| token.decoded().is_some()) {
        token.text = format!("{quote}{}{quote}", with_raw_quotes(&token.text));
    }
    Some(())
}

pub fn entities(document: &mut Document, _: &mut Rng, _: &Words) -> Option<()> {
    delimit_all(document, "&quot;")
}

pub fn token_quotes(document: &mut Document, _: &mut Rng, _: &Words) -> Option<()> {
    delimit_all(document, "<|\"|>")
}

pub fn wrapper(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let index = document.find(rng, |token| matches!(token.kind, Kind::String | Kind::Number))?;
    let token = &mut document.tokens[index];
    let names = if token.kind == Kind::String {
        ["ObjectId", "ISODate", "new Date", "Decimal"]
    } else {
        ["NumberLong", "NumberInt", "np.float64", "Decimal"]
    };
    token.text = format!("{}({})", pick(rng, &names), token.text);
    Some(())
}

pub fn callback(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let (before, after) = pick(
        rng,
        &[("callback(", ");"), ("jsonp_12(", ")"), ("const data = ", ";"), ("json.dumps(", ")")],
    );
    document.tokens.first_mut()?.space.insert_str(0, before);
    document.tokens.last_mut().map(|last| last.text += after)
}

pub fn python_set(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let holds_scalars = |path: &str| {
        let elements = document.meant.pointer(path).and_then(Value::as_array);
        elements.is_some_and(|elements| {
            !elements.is_empty()
                && elements.iter().all(|element| !element.is_array() && !element.is_object())
        })
    };
    let open = document.find(rng, |token| token.text == "[" && holds_scalars(&token.path))?;
    let close = document.closer_of(open)?;
    (document.tokens[open].text, document.tokens[close].text) = ("{".to_owned(), "}".to_owned());
    Some(())
}

/// In a list, a comma in a number makes valid JSON, so these go in objects.
fn number(
    document: &mut Document,
    rng: &mut Rng,
    value: impl Into<Value>,
    text: String,
) -> Option<()> {
    document.replace(
        document.find(rng, |token| token.kind == Kind::Number && !token.in_array)?,
        value,
        text,
    )
}

pub fn thousands(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let groups =
        (0..rng.usize(1..4)).map(|_| format!(",{:03}", rng.u32(..1000))).collect::<String>();
    let text = format!("{}{groups}{}", rng.u32(1..1000), pick(rng, &["", "", ".50", ".7"]));
    number(document, rng, serde_json::from_str::<Value>(&text.replace(',', "")).ok()?, text)
}

pub fn decimal_comma(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let text = format!("{},{}", rng.i32(-20..3000), rng.u32(1..100));
    number(document, rng, text.replace(',', ".").parse::<f64>().ok()?, text)
}

pub fn leading_zeros(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let value = rng.u32(..5000);
    let text = format!("{}{value}", pick(rng, &["0", "00"]));
    number(document, rng, value, text)
}

pub fn arithmetic(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    let template = pick(
        rng,
        &[
            "# * #",
            "(# + #) / #",
            "#/#",
            "# - #",
            "2 * Math.PI",
            "-#/#",
            "#**2",
            "# + (# * #)",
            "sqrt(#)",
        ],
    );
    let text: String = template
        .chars()
        .map(|c| if c == '#' { rng.u32(1..500).to_string() } else { c.to_string() })
        .collect();
    number(document, rng, text.clone(), text)
}

/// A member's value is code of several lines, with no quotes.
pub fn bare_code(document: &mut Document, rng: &mut Rng, _: &Words) -> Option<()> {
    const CODE: [&str; 4] = [
        "(:action open\n  :parameters (?door - object)\n  :effect (and (open ?door) (not (shut ?door)))\n)\n(:action wait\n  :effect ())",
        "(define (square x)\n  (* x x))",
        "function add(a, b) {\n  return [a, b].reduce((sum, each) => sum + each);\n}",
        "SELECT name, count(*) FROM (\n  SELECT name FROM orders\n) GROUP BY name",
    ];
    let (index, code) = (
        document.find(rng, |token| token.kind == Kind::String && !token.in_array)?,
        pick(rng, &CODE),
    );
    document.replace(index, code, code.to_owned())
}

pub fn markdown_escapes(document: &mut Document, _: &mut Rng, _: &Words) -> Option<()> {
    let is_plain = |key: &str| {
        key.chars().all(|letter| letter.is_ascii_alphanumeric() || "_\"".contains(letter))
    };
    let mut keys = document.tokens.iter().filter(|token| token.kind == Kind::Key);
    keys.find(|key| key.text.contains('_') && is_plain(&key.text))?;
    for token in document.tokens.iter_mut().filter(|token| !token.text.contains('\\')) {
        token.text = token.text.replace('_', "\\_");
    }
    Some(())
}
