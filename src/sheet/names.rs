//! When a header and a key are the same name.

/// Whether two names differ only as headers do: in case, and in what stands between words.
pub fn is_same_name(left: &str, right: &str) -> bool {
    letters(left).eq(letters(right))
}

/// What counts of a name: `Due date` and `due_date` both give `duedate`.
pub fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|mark| !mark.is_whitespace() && !matches!(mark, '_' | '-' | '.' | '/' | '[' | ']'))
        .flat_map(char::to_lowercase)
}
