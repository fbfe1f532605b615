//! Finds blanks that were left to be filled in. A blank names its key, or says what to fill in.

use super::purpose::Purpose;
use super::stand_ins::is_ellipsis;
use crate::json::{Kind, Token, Tokens, decode};
use crate::markup::marker;
use crate::text::{Cues, Slice, is_unspaced, words_in};

/// As it is written, where a letter may take six bytes.
const LONGEST: usize = 240;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Frame {
    /// Seldom anything but a blank or a tag.
    Angles,
    /// A template's variable.
    Braces,
    /// As often a label, a column's name or a remark.
    Brackets,
    /// `YOUR_KEY_HERE`
    Bare,
}

#[rustfmt::skip]
const FRAMES: [(&str, &str, Frame); 12] = [
    ("<<", ">>", Frame::Angles), ("<", ">", Frame::Angles),
    ("{{", "}}", Frame::Braces), ("${", "}", Frame::Braces), ("{", "}", Frame::Braces),
    ("[[", "]]", Frame::Brackets), ("[", "]", Frame::Brackets), ("(", ")", Frame::Brackets),
    ("【", "】", Frame::Brackets), ("（", "）", Frame::Brackets), ("__", "__", Frame::Bare),
    ("", "", Frame::Bare),
];

const YOURS: Cues = Cues::of(
    "your dein deine deinen ihr ihre ihren votre vos ton tu su seu sua tuo tua uw jouw twój twoje \
     twoja ваш* твой 您的 你的 あなたの 당신의",
);
const HERE: Cues =
    Cues::of("here hier ici aqui aquí qui tutaj здесь сюда buraya 此处 在此 这里 ここに 여기에");
const FILL_IN: Cues = Cues::of(
    "insert enter fill paste specify provide placeholder replace eingeben einfügen eintragen \
     einsetzen invullen insérer insérez saisir saisissez entrez indiquez remplir compléter insertar \
     inserte ingrese ingresar introduzca introduce escriba inserir insira digite preencher inserisci \
     inserire wpisz wstaw podaj girin giriniz введите вставьте укажите впишите 请输入 填写 填入 請輸入 \
     を入力 を記入 入力して 입력",
);
/// The last word of what is asked for, or in Romance languages the first.
const KINDS: Cues = Cues::of(
    "name username email mail address date time path file filename url link id key token secret \
     password value string number integer amount text city country company phone title description \
     subject message code recipient user query host project vorname nachname adresse datum stadt ort \
     wert nummer passwort pfad firma naam adres nom prénom ville valeur numéro clé chemin nombre \
     correo dirección fecha ciudad valor número clave ruta nome endereço cidade senha chave città \
     indirizzo имя адрес дата город значение номер ключ пароль путь",
);
const ORDERS: [&str; 5] = ["REPLACE_WITH_", "REPLACE_ME", "CHANGE_ME", "FILL_IN_", "FILL_ME"];
const SECRETS: Cues = Cues::of("key token secret password id");
const SMALL_WORDS: Cues =
    Cues::of("the a an of for to in goes de du la le del da do der die das des");
/// Labels and notes that stand in brackets too: `[Click here]`, `<no subject>`.
const NO_BLANKS: Cues = Cues::of(
    "click tap press see read no not none unknown empty kein keine sans sin sem без нет 无 未知 なし 없음",
);
const KEYBOARD: Cues = Cues::of(
    "ctrl control shift alt cmd meta super enter return cr esc escape tab space backspace bs delete \
     del insert up down left right home end page arrow leader",
);
const HTML: Cues = Cues::of(
    "a b i p s u br hr div span em strong ul ol li table tr td th html head body h1 h2 h3 img \
     input button form script style select video audio",
);

/// How surely a string is a blank. Where nothing else is in a value, two points refuse it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blankness {
    None = 0,
    /// `[Name]` or `XXX-XX`, which can be data too.
    Slight = 1,
    /// `{{topic}}` or `...`
    Shaped = 2,
    /// `<city>` or `[Your name]`
    SaysWhat = 3,
    /// `"city": "{{city}}"`
    NamesKey = 4,
}

/// Turns most strings away by their ends. The sieve flags at least these.
#[inline(always)]
pub fn may_be_blank(body: &[u8]) -> bool {
    let has_shape = match body {
        [b'y' | b'Y', b'o', b'u', b'r', b'_' | b'-' | b' ', ..] => true,
        [b'<' | b'[' | b'{' | b'$' | b'(' | b'_' | b'.' | 0xE2 | b'\\', ..] => true,
        [0xE3, 0x80, 0x90, .., 0x91] | [0xEF, 0xBC, 0x88, .., 0x89] => true,
        [b'A'..=b'Z' | 0xD0, .., b'A'..=b'Z' | b'0'..=b'9' | 0x80..] => is_shouted(body),
        _ => false,
    };
    has_shape && body.len() <= LONGEST && !body.contains(&b'"')
}

fn is_shouted(body: &[u8]) -> bool {
    let is_joined =
        |three: &[u8]| matches!(three, [b'A'..=b'Z' | 0x80.., b'_', _] | [_, b'_', b'A'..=b'Z']);
    !body.iter().any(u8::is_ascii_lowercase)
        && (body.starts_with(b"XXX") || body == b"YYYY-MM-DD" || body.windows(3).any(is_joined))
}

/// `key` and `text` are decoded.
pub fn blankness(key: &str, text: &str) -> Blankness {
    let is_all = |marks: &str| text.chars().all(|mark| marks.contains(mark));
    let by_shape = if text.starts_with("___") && is_all("_") || is_ellipsis(text.as_bytes()) {
        Blankness::Shaped
    } else if text.starts_with("XXX") && is_all("X.-/ ") || text == "YYYY-MM-DD" {
        Blankness::Slight
    } else {
        by_words(key, text)
    };
    let is_at_home = || matches!(Purpose::of(key), Some(Purpose::Template | Purpose::Pattern));
    match by_shape {
        Blankness::None | Blankness::NamesKey => by_shape,
        _ if is_at_home() => Blankness::None,
        _ => by_shape,
    }
}

fn by_words(key: &str, text: &str) -> Blankness {
    let inside = |&(open, close, frame): &(&str, &str, Frame)| {
        Some((text.strip_prefix(open)?.strip_suffix(close)?.trim(), frame))
    };
    let Some((name, frame)) = FRAMES.iter().find_map(inside) else { return Blankness::None };
    let is_expression = frame == Frame::Braces && name.contains(['.', '(', ':', '$', ',']);
    let is_markup = || marker(text.as_bytes()).is_some_and(|tag| tag.is_token);
    if !name.contains(char::is_alphabetic)
        || name.contains(|mark| "<>{}[]=|\"\n".contains(mark))
        || name.starts_with(['/', '!', '?'])
        || name.ends_with('/')
        || is_expression
        || frame == Frame::Bare && !may_be_bare_blank(name)
        || is_markup()
    {
        return Blankness::None;
    }
    let words = words_in(name);
    if NO_BLANKS.has(&words[0]) {
        return Blankness::None;
    }
    let phrase = Phrase::of(name, &words, key);
    let is_variable = text.starts_with('$') && !name.contains(char::is_lowercase);
    let is_literal = matches!(Purpose::of(key), Some(Purpose::Literal | Purpose::Keystrokes));
    match frame {
        Frame::Bare if ORDERS.iter().any(|order| name.starts_with(order)) => Blankness::SaysWhat,
        Frame::Bare => phrase.when_bare(name),
        _ if is_variable => Blankness::Shaped,
        _ if phrase.names_key => Blankness::NamesKey,
        _ if words.iter().all(|word| KEYBOARD.has(word) || word.len() <= 2 && word.is_ascii()) => {
            Blankness::None
        }
        _ if phrase.has_cue => Blankness::SaysWhat,
        _ if is_literal || name.contains(['@', '/']) => Blankness::None,
        Frame::Angles => phrase.in_angles(name, &words, text),
        Frame::Braces if text.starts_with("{{") || text.starts_with('$') => Blankness::Shaped,
        Frame::Brackets if text.starts_with('[') && !name.contains(char::is_numeric) => {
            if name.contains('_') { Blankness::Shaped } else { Blankness::Slight }
        }
        _ => Blankness::None,
    }
}

/// With no frame it takes an order, a "your" or a "here". Most such strings are constants.
fn may_be_bare_blank(name: &str) -> bool {
    let is_cue = |word: &str| YOURS.has(word) || HERE.has(word);
    let is_constant = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    !is_constant
        || ORDERS.iter().any(|order| name.starts_with(order))
        || name.to_ascii_lowercase().split('_').any(is_cue)
}

/// What the words of a blank say.
struct Phrase {
    is_yours: bool,
    is_here: bool,
    /// It tells the reader to put something in.
    has_cue: bool,
    has_kind: bool,
    names_key: bool,
}

impl Phrase {
    fn of(name: &str, words: &[String], key: &str) -> Self {
        let is_phrase = words.len() > 1 || name.contains(is_unspaced);
        let is_yours =
            is_phrase && (YOURS.has(&words[0]) || words.iter().any(|word| word == "your"));
        let is_here = is_phrase && HERE.any_of(words);
        let is_filler = |word: &&String| {
            word.is_ascii() && [YOURS, HERE, FILL_IN, SMALL_WORDS].iter().any(|cues| cues.has(word))
        };
        let own = Vec::from_iter(words.iter().filter(|word| !is_filler(word)).cloned());
        let of_key = words_in(key);
        let is_in_key = |word: &String| of_key.contains(word);
        // `<city name>` under `city`, and `<email>` under `user_email`.
        let names_key = !own.is_empty() && own.concat() == of_key.concat()
            || own.iter().any(is_in_key)
                && own.iter().all(|word| is_in_key(word) || KINDS.has(word));
        Self {
            is_yours,
            is_here,
            has_cue: is_yours || is_here || is_phrase && FILL_IN.any_of(words),
            has_kind: KINDS.any_of(&own),
            names_key,
        }
    }

    /// `YOUR_TURN` and `INSERT_TEXT` are constants, and "your name" may be a question.
    fn when_bare(&self, name: &str) -> Blankness {
        let is_spaced = name.contains(' ');
        let has_cue =
            if is_spaced { self.is_yours && self.is_here } else { self.is_yours || self.is_here };
        // In small letters it may be the name of something in an example.
        let is_marked =
            self.is_here || !name.contains(char::is_lowercase) || SECRETS.any_of(&words_in(name));
        if !has_cue || !is_marked || name.split(' ').count() > 5 {
            Blankness::None
        } else if self.names_key {
            Blankness::NamesKey
        } else if self.has_kind {
            Blankness::SaysWhat
        } else if is_spaced {
            Blankness::None
        } else {
            Blankness::Shaped
        }
    }

    /// A tag is one word in Latin letters, so a phrase there describes something, in any language.
    fn in_angles(&self, name: &str, words: &[String], text: &str) -> Blankness {
        let is_call_markup = marker(text.as_bytes()).is_some_and(|tag| tag.role.is_some());
        let is_component =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        if HTML.has(&words[0]) && !self.has_kind {
            Blankness::None
        } else if self.has_kind && (words.len() == 1 || !is_component)
            || name.contains(' ') && !name.contains('\'')
            || !name.is_ascii()
        {
            Blankness::SaysWhat
        } else if is_component {
            Blankness::Slight
        } else if is_call_markup {
            Blankness::None
        } else {
            Blankness::Shaped
        }
    }
}

/// Each string or other scalar in a container, with its blankness under its key.
pub fn leaves(json: &str) -> impl Iterator<Item = (Token, Blankness)> {
    let mut keys = Vec::new();
    Tokens::new(json).filter_map(move |token| {
        let written = json.part(token.span.clone());
        match token.kind {
            Kind::Object | Kind::Array => keys.push(keys.last().copied().unwrap_or_default()),
            Kind::Close => drop(keys.pop()),
            Kind::Key => *keys.last_mut()? = written,
            Kind::String if may_be_blank(&written.as_bytes()[1..written.len() - 1]) => {
                return Some((token, blankness(&decode(keys.last()?), &decode(written))));
            }
            Kind::String | Kind::Scalar => return Some((token, Blankness::None)),
        }
        None
    })
}

/// Whether a container holds blanks, and no other data than a blank form has.
#[cold]
pub fn has_only_blanks(json: &str) -> bool {
    let add = |sum: u8, (token, own): (Token, Blankness)| {
        let is_empty = matches!(json.part(token.span), "0" | "0.0" | "null" | "\"\"");
        (is_empty || own != Blankness::None).then(|| sum.saturating_add(own as u8))
    };
    leaves(json).try_fold(0, add) >= Some(Blankness::Shaped as u8)
}

#[cfg(test)]
mod tests {
    use super::Blankness::*;
    use super::*;

    #[test]
    fn a_blank_names_its_key_or_says_what_to_fill_in() {
        for (key, text, expected) in [
            ("city", "<city>", NamesKey),
            ("stadt", "{{Stadt}}", NamesKey),
            ("emailAddress", "[EMAIL_ADDRESS]", NamesKey),
            ("api_key", "your-api-key-here", NamesKey),
            ("to", "<EMAIL>", SaysWhat),
            ("to", "[Naam invullen]", SaysWhat),
            ("to", "<vastaanottajan nimi>", SaysWhat),
            ("to", "【请填写收件人】", SaysWhat),
            ("auth", "YOUR_TOKEN", SaysWhat),
            ("about", "<topic>", Shaped),
            ("API_KEY", "${API_KEY}", Shaped),
            ("state", "YOUR_TURN", Shaped),
            ("column", "[Order Date]", Slight),
            ("use", "<Card>", Slight),
            ("press", "<Shift+Enter>", None),
            ("subject", "<no subject>", None),
            ("label", "[Click here]", None),
            ("from", "<ann@example.org>", None),
            ("template", "{{name}}", None),
            ("email", "{{ user.email }}", None),
            ("op", "INSERT_TEXT", None),
            ("reply", "your name is on the list", None),
        ] {
            assert!(may_be_blank(text.as_bytes()), "{text}");
            assert_eq!(blankness(key, text), expected, "{text}");
        }
    }
}
