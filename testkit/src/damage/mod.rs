//! Faults that need a guess, each done to a document whose value is known.

mod spelling;
mod strings;
mod structure;

use fastrand::Rng;

use crate::document::Document;
use crate::promises::is_strict;
use crate::words::Words;
use crate::{Case, cosmetic, pick};

/// Returns `None` if the document has no place for this fault.
type Apply = fn(&mut Document, &mut Rng, &Words) -> Option<()>;

#[derive(Clone, Copy)]
pub struct Damage {
    pub name: &'static str,
    apply: Apply,
}

macro_rules! kinds {
    ($($module:ident: $($kind:ident)*;)*) => {
        pub const KINDS: &[Damage] = &[$($(Damage { name: stringify!($kind), apply: $module::$kind },)*)*];
    };
}

kinds! {
    strings: quotes_in_real_text quotes_in_prose quotes_in_code quotes_in_html quotes_in_sql
        embedded_json inch_marks quotes_in_cjk apostrophes windows_path regex latex;
    structure: lost_quote stray_quote wrong_quote lost_comma stray_comma wrong_comma lost_colon
        stray_colon wrong_colon lost_opener stray_opener wrong_opener lost_closer stray_closer
        wrong_closer closed_early restart self_correction repeated_copy repetition_loop;
    spelling: bare_word bare_sentence bare_code markdown_escapes backticks triple_quotes concatenation over_escaped
        doubled_braces entities token_quotes wrapper callback python_set thousands decimal_comma
        leading_zeros arithmetic;
}

/// No weight was chosen with these kinds in sight.
const HELD_OUT: [&str; 8] = [
    "quotes_in_html",
    "inch_marks",
    "wrong_quote",
    "stray_comma",
    "lost_colon",
    "stray_closer",
    "bare_sentence",
    "thousands",
];

impl Damage {
    pub fn is_held_out(&self) -> bool {
        HELD_OUT.contains(&self.name)
    }

    /// Whether the fault found a place, and left text that is not strict.
    fn on(&self, document: &mut Document, rng: &mut Rng, words: &Words) -> bool {
        (self.apply)(document, rng, words).is_some() && !is_strict(document.text().as_bytes())
    }

    /// A document with this fault alone, one time in three with text around it.
    pub fn case(&self, rng: &mut Rng, words: &Words) -> Case {
        loop {
            if let Some(case) = self.done_to(Document::generate(rng, words), rng, words) {
                return case;
            }
        }
    }

    /// `document` with this fault, unless there is no place for it or the text stays strict.
    pub fn done_to(&self, mut document: Document, rng: &mut Rng, words: &Words) -> Option<Case> {
        self.on(&mut document, rng, words).then(|| surround(&document, rng))
    }
}

/// A document with one or two faults of any kind, and perhaps cosmetic ones as well.
/// Text that is strict JSON by accident is left aside.
pub fn mixed_case(rng: &mut Rng, words: &Words) -> Case {
    loop {
        let mut document = Document::generate(rng, words);
        let faults = 1 + usize::from(rng.usize(..4) == 0);
        if !(0..faults).all(|_| pick(rng, KINDS).on(&mut document, rng, words)) {
            continue;
        }
        if rng.usize(..3) == 0 {
            cosmetic::respell(&mut document, rng);
        }
        if !is_strict(document.text().as_bytes()) {
            return surround(&document, rng);
        }
    }
}

fn surround(document: &Document, rng: &mut Rng) -> Case {
    let (before, after) = if rng.usize(..3) == 0 { cosmetic::surroundings(rng) } else { ("", "") };
    Case { text: [before, &document.text(), after].concat(), meant: document.meant.clone() }
}
