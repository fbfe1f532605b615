//! Names that every provider takes, in a list of tools and in a history.

/// What OpenAI and Bedrock allow.
pub const LONGEST_NAME: usize = 64;

fn is_plain(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_-".contains(letter)
}

/// Whether `name` has only letters, digits, `_`, `-` and these `marks`, and is not too long.
pub fn is_made_of(name: &str, marks: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.chars().all(|each| is_plain(each) || marks.contains(each))
}

/// Whether `name` starts with a letter or `_`. Gemini takes no other start.
pub fn starts_with_letter(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

/// `name` itself if every provider takes it, and else one like it.
pub fn portable(name: &str) -> String {
    let plain = plain(name);
    if plain.len() > LONGEST_NAME || !name.is_ascii() { distinct(name) } else { plain }
}

/// A portable name that no other name leads to.
pub fn distinct(name: &str) -> String {
    let sum = format!("_{:08x}", crc32fast::hash(name.as_bytes()));
    let mut start = plain(name);
    start.truncate(LONGEST_NAME - sum.len());
    start + &sum
}

/// `3d.view` becomes `_3d_view`.
fn plain(name: &str) -> String {
    let lead = if starts_with_letter(name) { "" } else { "_" };
    let rest = name.chars().map(|each| if is_plain(each) { each } else { '_' });
    lead.chars().chain(rest).collect()
}
