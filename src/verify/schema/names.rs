//! When two names are the same but for their spelling, and which name is nearest.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashMap};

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

/// Among more names, only the likeliest this many are compared letter by letter.
const SHORTLIST: usize = 48;
/// The least likeness of a name that may be the one meant.
const NEAR: f64 = 0.6;

/// Names, for looking up many words.
pub struct Index<S> {
    names: Vec<S>,
    by_folded: HashMap<String, Vec<usize>>,
    pairs: OnceCell<Vec<u128>>,
}

impl<S: AsRef<str>> Index<S> {
    pub fn of(names: impl IntoIterator<Item = S>) -> Self {
        let (names, mut by_folded) = (Vec::from_iter(names), HashMap::<_, Vec<_>>::new());
        for (index, name) in names.iter().enumerate() {
            by_folded.entry(folded(name.as_ref())).or_default().push(index);
        }
        Self { names, by_folded, pairs: OnceCell::new() }
    }

    /// Those that differ from `written` only in spelling.
    pub fn spellings(&self, written: &str) -> impl Iterator<Item = &S> + use<'_, S> {
        self.by_folded.get(&folded(written)).into_iter().flatten().map(|&index| &self.names[index])
    }

    pub fn nearest(&self, written: &str) -> Option<&str> {
        nearest(written, self.likeliest(written))
    }

    /// One from which `written` is a slip of the pen.
    pub fn slipped_from(&self, written: &str) -> Option<&str> {
        let own = (written.len() <= 100).then(|| folded(written))?;
        self.likeliest(written).into_iter().find(|name| is_slip(&own, &folded(name)))
    }

    /// Whether some name is near, even if another is just as near.
    pub fn has_near(&self, written: &str) -> bool {
        by_likeness(written, self.likeliest(written)).first().is_some_and(|best| best.0 >= NEAR)
    }

    fn likeliest(&self, written: &str) -> Vec<&str> {
        let names = || self.names.iter().map(AsRef::as_ref);
        let pairs = self.pairs.get_or_init(|| names().map(letter_pairs).collect());
        shortlist(written, names().zip(pairs.iter().copied()))
    }
}

/// One letter more, less, wrong or out of order; in a long name, two. Other digits make another name,
/// and so do the changes that turn `date` into `data`, `min_size` into `max_size` or `created` into
/// `created_at`.
fn is_slip(written: &str, meant: &str) -> bool {
    let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    let sorted = |name: &str| BTreeSet::from_iter(name.chars());
    let (len, other_len) = (meant.chars().count(), written.chars().count());
    let is_extension = || written.contains(meant) || meant.contains(written);
    digits(written) == digits(meant)
        && match strsim::damerau_levenshtein(written, meant) {
            1 if len == other_len => len >= 5 || len >= 3 && sorted(written) == sorted(meant),
            1 => len.max(other_len) >= 4,
            2 => {
                len >= 8
                    && (len != other_len || sorted(written) == sorted(meant))
                    && !is_extension()
            }
            _ => false,
        }
}

/// A bit for each pair of neighbouring bytes, in either case.
fn letter_pairs(name: &str) -> u128 {
    let bit = |pair: &[u8]| (u32::from(pair[0] | 0x20) * 31 + u32::from(pair[1] | 0x20)) % 127;
    name.as_bytes().windows(2).fold(0, |pairs, pair| pairs | 1 << bit(pair))
}

fn shortlist<'a>(written: &str, names: impl Iterator<Item = (&'a str, u128)>) -> Vec<&'a str> {
    let own = letter_pairs(written);
    let mut unlike = Vec::from_iter(names.map(|(name, pairs)| ((own ^ pairs).count_ones(), name)));
    if unlike.len() > SHORTLIST {
        unlike.select_nth_unstable_by_key(SHORTLIST, |&(unlike, _)| unlike);
        unlike.truncate(SHORTLIST);
        unlike.sort_unstable();
    }
    unlike.into_iter().map(|(_, name)| name).collect()
}

/// The one name that is nearest to `written`, if it is near at all.
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let ranked = by_likeness(written, names);
    let &(best, name) = ranked.first()?;
    (best >= NEAR && ranked.get(1).is_none_or(|second| second.0 < best)).then_some(name)
}

/// The names with their likeness to `written`, from 1 down to 0.
pub fn by_likeness<'a>(
    written: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Vec<(f64, &'a str)> {
    let names = shortlist(written, names.into_iter().map(|name| (name, letter_pairs(name))));
    let written = (written.len() <= 100).then(|| written.to_lowercase());
    let likeness = |name: &str| {
        let (Some(written), name) = (&written, name.to_lowercase()) else { return 0.0 };
        let holds_other = name.len().min(written.len()) >= 3
            && (name.contains(written) || written.contains(&name));
        let least = if holds_other { NEAR } else { 0.0 };
        strsim::normalized_damerau_levenshtein(written, &name).max(least)
    };
    let mut ranked: Vec<_> = names.into_iter().map(|name| (likeness(name), name)).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked
}
