//! Judges a string that may be a blank by its frame, and by the words inside that.

use super::Blankness;
use crate::inspect::purpose::Purpose;
use crate::markup::marker;
use crate::text::{Cues, is_unspaced, words_in};

/// With no frame, a longer phrase is a sentence.
const MOST_BARE_WORDS: usize = 5;
/// A word this short may name a key of the keyboard, as in `<C-w>` and `<F5>`.
const LONGEST_KEY_NAME: usize = 2;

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

/// Each opener with its closer. The first that fits counts, and the last fits any text.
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
/// How a constant starts that tells the reader to put something in its place.
const ORDERS: [&str; 5] = ["REPLACE_WITH_", "REPLACE_ME", "CHANGE_ME", "FILL_IN_", "FILL_ME"];
const SECRETS: Cues = Cues::of("key token secret password id");
const SMALL_WORDS: Cues =
    Cues::of("the a an of for to in goes de du la le del da do der die das des");
/// Labels and notes that stand in brackets too: `[Click here]`, `<no subject>`.
const NO_BLANKS: Cues = Cues::of(
    "click tap press see read no not none unknown empty kein keine sans sin sem без нет 无 未知 なし 없음",
);
/// `<Shift+Enter>`
const KEYBOARD: Cues = Cues::of(
    "ctrl control shift alt cmd meta super enter return cr esc escape tab space backspace bs delete \
     del insert up down left right home end page arrow leader",
);
const HTML: Cues = Cues::of(
    "a b i p s u br hr div span em strong ul ol li table tr td th html head body h1 h2 h3 img \
     input button form script style select video audio",
);

/// `key` and `text` are decoded.
pub fn blankness(key: &str, text: &str) -> Blankness {
    let inside = |&(open, close, frame): &(&str, &str, Frame)| {
        Some((text.strip_prefix(open)?.strip_suffix(close)?.trim(), frame))
    };
    let Some((name, frame)) = FRAMES.iter().find_map(inside) else { return Blankness::None };
    let is_special_token = || marker(text.as_bytes()).is_some_and(|tag| tag.is_token);
    if !may_name_blank(name, frame) || is_special_token() {
        return Blankness::None;
    }
    let words = words_in(name);
    if NO_BLANKS.has(&words[0]) {
        return Blankness::None;
    }
    let phrase = Phrase::of(name, &words, key);
    if frame == Frame::Bare { phrase.when_bare() } else { phrase.when_framed(frame, text, key) }
}

/// Whether what stands in a frame may be the name of a blank, and is no markup or code.
fn may_name_blank(name: &str, frame: Frame) -> bool {
    // `<a href=x>`, `</b>`, `<!DOCTYPE html>` or `<br/>`
    let is_markup = name.contains(|mark| "<>{}[]=|\"\n".contains(mark))
        || name.starts_with(['/', '!', '?'])
        || name.ends_with('/');
    if is_markup || !name.contains(char::is_alphabetic) {
        return false;
    }
    match frame {
        // `{{ user.email }}` is an expression.
        Frame::Braces => !name.contains(['.', '(', ':', '$', ',']),
        Frame::Bare => may_be_bare_blank(name),
        Frame::Angles | Frame::Brackets => true,
    }
}

fn is_order(name: &str) -> bool {
    ORDERS.iter().any(|order| name.starts_with(order))
}

/// With no frame it takes an order, a "your" or a "here". Most such strings are constants.
fn may_be_bare_blank(name: &str) -> bool {
    let is_cue = |word: &str| YOURS.has(word) || HERE.has(word);
    let is_constant = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    !is_constant || is_order(name) || name.to_ascii_lowercase().split('_').any(is_cue)
}

/// What the words of a blank say.
struct Phrase<'a> {
    /// What stands in the frame.
    name: &'a str,
    words: &'a [String],
    /// `your name`
    is_yours: bool,
    /// `name here`
    is_here: bool,
    /// It tells the reader to put something in.
    has_cue: bool,
    /// It has one of the [`KINDS`].
    has_kind: bool,
    names_key: bool,
}

impl<'a> Phrase<'a> {
    fn of(name: &'a str, words: &'a [String], key: &str) -> Self {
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
        // `<firstname>` under `first_name`.
        let spells_key = !own.is_empty() && own.concat() == of_key.concat();
        // `<city name>` under `city`, and `<email>` under `user_email`.
        let shares_word =
            own.iter().any(is_in_key) && own.iter().all(|word| is_in_key(word) || KINDS.has(word));
        Self {
            name,
            words,
            is_yours,
            is_here,
            has_cue: is_yours || is_here || is_phrase && FILL_IN.any_of(words),
            has_kind: KINDS.any_of(&own),
            names_key: spells_key || shares_word,
        }
    }

    /// `YOUR_TURN` and `INSERT_TEXT` are constants, and "your name" may be a question.
    fn when_bare(&self) -> Blankness {
        let name = self.name;
        if is_order(name) {
            return Blankness::SaysWhat;
        }
        let is_spaced = name.contains(' ');
        let has_cue =
            if is_spaced { self.is_yours && self.is_here } else { self.is_yours || self.is_here };
        // In small letters it may be the name of something in an example.
        let is_marked =
            self.is_here || !name.contains(char::is_lowercase) || SECRETS.any_of(self.words);
        if !has_cue || !is_marked || name.split(' ').count() > MOST_BARE_WORDS {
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

    /// `text` is the whole string, with its frame.
    fn when_framed(&self, frame: Frame, text: &str, key: &str) -> Blankness {
        let name = self.name;
        // `${API_KEY}` may be meant for a shell, even under `api_key`.
        let is_variable = text.starts_with('$') && !name.contains(char::is_lowercase);
        let is_literal =
            || matches!(Purpose::of(key), Some(Purpose::Literal | Purpose::Keystrokes));
        // `<ann@example.org>`
        let is_address = name.contains(['@', '/']);
        if is_variable {
            Blankness::Shaped
        } else if self.names_key {
            Blankness::NamesKey
        } else if self.is_keystroke() {
            Blankness::None
        } else if self.has_cue {
            Blankness::SaysWhat
        } else if is_address || is_literal() {
            Blankness::None
        } else {
            self.by_frame(frame, text)
        }
    }

    fn is_keystroke(&self) -> bool {
        let is_key_name = |word: &String| word.len() <= LONGEST_KEY_NAME && word.is_ascii();
        self.words.iter().all(|word| KEYBOARD.has(word) || is_key_name(word))
    }

    /// For words that say nothing by themselves.
    fn by_frame(&self, frame: Frame, text: &str) -> Blankness {
        let name = self.name;
        match frame {
            Frame::Angles => self.in_angles(text),
            Frame::Braces if text.starts_with("{{") || text.starts_with('$') => Blankness::Shaped,
            Frame::Brackets if text.starts_with('[') && !name.contains(char::is_numeric) => {
                if name.contains('_') { Blankness::Shaped } else { Blankness::Slight }
            }
            _ => Blankness::None,
        }
    }

    /// A tag is one word in Latin letters, so a phrase there describes something, in any language.
    fn in_angles(&self, text: &str) -> Blankness {
        let Self { name, words, .. } = *self;
        let is_call_markup = marker(text.as_bytes()).is_some_and(|tag| tag.role.is_some());
        // `<Card>`
        let is_component =
            name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
        // `<Email>` and `<user_email>`, but not `<EmailInput>`.
        let asks_for_kind = self.has_kind && (words.len() == 1 || !is_component);
        // `<vastaanottajan nimi>`, but not `<class 'int'>`.
        let is_description = name.contains(' ') && !name.contains('\'') || !name.is_ascii();
        if HTML.has(&words[0]) && !self.has_kind {
            Blankness::None
        } else if asks_for_kind || is_description {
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
