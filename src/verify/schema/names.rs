//! When two names are the same but for their spelling, and which name is nearest.

/// `name` without case, and without separators that stand between letters. Elsewhere a mark has
/// meaning (`A-`, `1-2`), and so has the case of a command-line flag (`-R`).
fn folded(name: &str) -> String {
    let has_flag = name.split(' ').any(|word| word.starts_with(['-', '+', '/']) && word.len() > 1);
    if has_flag {
        return name.to_owned();
    }
    let characters: Vec<char> = name.chars().collect();
    let is_letter =
        |at: Option<usize>| at.and_then(|at| characters.get(at)).is_some_and(|c| c.is_alphabetic());
    let separates = |at: usize| {
        " _-".contains(characters[at]) && is_letter(at.checked_sub(1)) && is_letter(Some(at + 1))
    };
    (0..characters.len())
        .filter(|&at| !separates(at))
        .flat_map(|at| characters[at].to_lowercase())
        .collect()
}

/// Those of `names` that differ from `written` only in spelling.
pub fn spellings<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let written = folded(written);
    names.into_iter().filter(|name| folded(name) == written).collect()
}

/// The one name that is nearest to `written`, if it is near at all.
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let ranked = by_likeness(written, names);
    let &(best, name) = ranked.first()?;
    (best >= 0.6 && ranked.get(1).is_none_or(|second| second.0 < best)).then_some(name)
}

/// The names with their likeness to `written`, from 1 down to 0.
pub fn by_likeness<'a>(
    written: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Vec<(f64, &'a str)> {
    let written = (written.len() <= 100).then(|| written.to_lowercase());
    let likeness = |name: &str| {
        let (Some(written), name) = (&written, name.to_lowercase()) else { return 0.0 };
        let holds_other = name.len().min(written.len()) >= 3
            && (name.contains(written) || written.contains(&name));
        let least = if holds_other { 0.6 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(written, &name).max(least)
    };
    let mut ranked: Vec<_> = names.into_iter().map(|name| (likeness(name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
}
