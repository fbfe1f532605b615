//! Looks for words from short lists in several languages.

/// Words in lower case with spaces between them. One that ends in `*` is a stem. One in a script
/// without spaces is found anywhere.
#[derive(Clone, Copy)]
pub struct Cues(pub &'static str);

impl Cues {
    /// `word` is in lower case.
    pub fn has(self, word: &str) -> bool {
        self.0.split(' ').any(|cue| match cue.strip_suffix('*') {
            Some(stem) => word.starts_with(stem),
            None if cue.starts_with(is_unspaced) => word.contains(cue),
            None => word == cue,
        })
    }

    pub fn any_of(self, words: &[String]) -> bool {
        words.iter().any(|word| self.has(word))
    }
}

/// Chinese, Japanese, Korean and Thai, where a run of letters may be a whole phrase.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{0E00}'..='\u{0E7F}' | '\u{3040}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7AF}')
}

/// The words of a sentence or a name, in lower case: `oldText` has two.
pub fn words_in(text: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for letter in text.chars() {
        if letter.is_alphanumeric() {
            if !last.is_alphanumeric() || last.is_lowercase() && letter.is_uppercase() {
                words.push(String::new());
            }
            words.last_mut().into_iter().for_each(|word| word.extend(letter.to_lowercase()));
        }
        last = letter;
    }
    words
}
