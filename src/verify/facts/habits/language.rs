//! Tells a text's language by its script or by its common words.

use std::ops::RangeInclusive;

use super::only;
use crate::text::{Slice, is_among};
use crate::verify::facts::tokens;

/// So many words, and so many characters, are looked at.
const SAMPLE: usize = 2000;

/// Folded words that are common in one language's letters and bills, and rare in the others'.
const COMMON_WORDS: [(&str, &str); 7] = [
    (
        "en",
        "the and of for your is it to with at due invoice amount paid costs quantity please from will",
    ),
    (
        "de",
        "und der die das rechnung betrag vom bis fur ihre ihr wir stuck mwst gesamt summe zu mit von ist",
    ),
    ("fr", "le les du votre vous facture montant et au ttc tva payer pour est sur une"),
    ("es", "el los las su factura importe fecha y pago usted hasta"),
    ("pt", "da do dos em nao fatura uma sua seu ate ao"),
    ("it", "il di della fattura importo totale che gli alla"),
    ("nl", "het een van uw voor factuur bedrag totaal btw te wij"),
];
/// Japanese comes before Chinese, whose characters it has too.
const EAST_ASIAN_SCRIPTS: [(&str, RangeInclusive<char>); 3] =
    [("ko", '가'..='힣'), ("ja", 'ぁ'..='ヿ'), ("zh", '一'..='鿿')];
const OTHER_SCRIPTS: [(&str, RangeInclusive<char>); 4] =
    [("ru", 'а'..='я'), ("hi", 'अ'..='ह'), ("th", 'ก'..='ฮ'), ("ar", 'ا'..='ي')];

/// The first language whose letters outnumber any language's common words, or else the one language
/// with the most of those.
pub fn of(folded: &str) -> Option<&'static str> {
    let mut counts = [0; COMMON_WORDS.len()];
    for word in tokens(folded).take(SAMPLE).map(|token| folded.part(token).as_bytes()) {
        for (count, (_, words)) in counts.iter_mut().zip(COMMON_WORDS) {
            *count += usize::from(is_among(word, words));
        }
    }
    let most_words = counts.into_iter().max().unwrap_or(0);
    for (language, script) in EAST_ASIAN_SCRIPTS.into_iter().chain(OTHER_SCRIPTS) {
        let letters = folded.chars().take(SAMPLE).filter(|next| script.contains(next)).count();
        if letters > most_words {
            return Some(language);
        }
    }
    let languages = COMMON_WORDS.into_iter().map(|(language, _)| language);
    let leaders = languages.zip(counts).filter(|&(_, count)| count == most_words);
    only(leaders).map(|(language, _)| language)
}

pub fn is_east_asian(language: &str) -> bool {
    EAST_ASIAN_SCRIPTS.iter().any(|(own, _)| *own == language)
}

pub fn has_east_asian_script(text: &str) -> bool {
    text.contains(|next| EAST_ASIAN_SCRIPTS.iter().any(|(_, script)| script.contains(&next)))
}
