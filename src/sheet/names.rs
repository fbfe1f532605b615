//! When a header and a key are the same name.

/// Whether two names differ only as headers do: in case, and in what stands between words.
pub fn is_same_name(left: &str, right: &str) -> bool {
    letters(left).eq(letters(right))
}

pub fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|mark| !mark.is_whitespace() && !matches!(mark, '_' | '-' | '.' | '/' | '[' | ']'))
        .flat_map(char::to_lowercase)
}
