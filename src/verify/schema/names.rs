//! When two names are the same but for their spelling, and which name is nearest.

use std::cell::OnceCell;
use std::collections::{BTreeSet, BinaryHeap, HashMap};

/// Among more names, only the likeliest this many are compared letter by letter.
const SHORTLIST: usize = 48;
/// The least likeness of a name that may be the one meant.
const NEAR: f64 = 0.6;
/// A longer word is like no name, since comparing takes quadratic time.
const LONGEST_COMPARED: usize = 100;
/// A name of this length is near to any that contains it: `due` to `due_date`.
const SHORTEST_CONTAINED: usize = 3;

/// Names, for looking up many words.
pub struct Index<S> {
    names: Vec<S>,
    by_folded: HashMap<String, Vec<usize>>,
    /// The `letter_pairs` of each name.
    pairs: OnceCell<Vec<u128>>,
}

impl<S: AsRef<str>> Index<S> {
    pub fn of(names: impl IntoIterator<Item = S>) -> Self {
        let names = Vec::from_iter(names);
        let mut by_folded = HashMap::<_, Vec<_>>::new();
        for (index, name) in names.iter().enumerate() {
            by_folded.entry(folded(name.as_ref())).or_default().push(index);
        }
        Self { names, by_folded, pairs: OnceCell::new() }
    }

    /// The names that differ from `written` only in spelling.
    pub fn spellings(&self, written: &str) -> impl Iterator<Item = &S> + use<'_, S> {
        self.by_folded.get(&folded(written)).into_iter().flatten().map(|&index| &self.names[index])
    }

    pub fn nearest(&self, written: &str) -> Option<&str> {
        nearest(written, self.likeliest(written))
    }

    /// A name from which `written` is a slip of the pen.
    pub fn slipped_from(&self, written: &str) -> Option<&str> {
        if written.len() > LONGEST_COMPARED {
            return None;
        }
        let own = folded(written);
        self.likeliest(written).into_iter().find(|name| is_slip(&own, &folded(name)))
    }

    /// Whether some name is near, even if another is just as near.
    pub fn has_near(&self, written: &str) -> bool {
        let ranked = by_likeness(written, self.likeliest(written));
        ranked.first().is_some_and(|&(likeness, _)| likeness >= NEAR)
    }

    fn likeliest(&self, written: &str) -> Vec<&str> {
        let names = || self.names.iter().map(AsRef::as_ref);
        let pairs = self.pairs.get_or_init(|| names().map(letter_pairs).collect());
        shortlist(written, names().zip(pairs.iter().copied()))
    }
}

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

/// One letter more, less, wrong or out of order; in a long name, two. Other digits make another name,
/// and so do the changes that turn `date` into `data`, `min_size` into `max_size` or `created` into
/// `created_at`.
fn is_slip(written: &str, meant: &str) -> bool {
    // The least lengths of a name at which each kind of change is a slip.
    const FOR_SWAP: usize = 3;
    const FOR_LETTER_MORE_OR_LESS: usize = 4;
    const FOR_WRONG_LETTER: usize = 5;
    const FOR_TWO_CHANGES: usize = 8;

    let digits = |name: &str| String::from_iter(name.chars().filter(char::is_ascii_digit));
    if digits(written) != digits(meant) {
        return false;
    }
    let len = meant.chars().count();
    let written_len = written.chars().count();
    let is_as_long = len == written_len;
    let letters = |name: &str| BTreeSet::from_iter(name.chars());
    let has_same_letters = || letters(written) == letters(meant);
    let is_extension = || written.contains(meant) || meant.contains(written);
    match strsim::damerau_levenshtein(written, meant) {
        1 if is_as_long => len >= FOR_WRONG_LETTER || (len >= FOR_SWAP && has_same_letters()),
        1 => len.max(written_len) >= FOR_LETTER_MORE_OR_LESS,
        2 => len >= FOR_TWO_CHANGES && (!is_as_long || has_same_letters()) && !is_extension(),
        _ => false,
    }
}

/// A hashed bit for each pair of neighbouring bytes, in either case. Like names share most bits.
fn letter_pairs(name: &str) -> u128 {
    let bit = |pair: &[u8]| (u32::from(pair[0] | 0x20) * 31 + u32::from(pair[1] | 0x20)) % 127;
    name.as_bytes().windows(2).fold(0, |pairs, pair| pairs | 1 << bit(pair))
}

/// The names whose `letter_pairs` differ least from those of `written`.
fn shortlist<'a>(written: &str, names: impl Iterator<Item = (&'a str, u128)>) -> Vec<&'a str> {
    let own = letter_pairs(written);
    let mut rated = names.map(|(name, pairs)| ((own ^ pairs).count_ones(), name)).peekable();
    let mut kept = Vec::from_iter(rated.by_ref().take(SHORTLIST));
    if rated.peek().is_some() {
        let mut likeliest = BinaryHeap::from(kept);
        for (difference, name) in rated {
            if let Some(mut worst) = likeliest.peek_mut()
                && difference < worst.0
            {
                *worst = (difference, name);
            }
        }
        kept = likeliest.into_sorted_vec();
    }
    kept.into_iter().map(|(_, name)| name).collect()
}

/// The one name that is nearest to `written`, if it is near at all.
pub fn nearest<'a>(written: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let ranked = by_likeness(written, names);
    let &(best, name) = ranked.first()?;
    let is_alone = ranked.get(1).is_none_or(|&(second, _)| second < best);
    (best >= NEAR && is_alone).then_some(name)
}

/// The names with their likeness to `written`, from 1 down to 0.
pub fn by_likeness<'a>(
    written: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Vec<(f64, &'a str)> {
    let names = shortlist(written, names.into_iter().map(|name| (name, letter_pairs(name))));
    if written.len() > LONGEST_COMPARED {
        return names.into_iter().map(|name| (0.0, name)).collect();
    }
    let written = written.to_lowercase();
    let rated = names.into_iter().map(|name| (likeness(&written, &name.to_lowercase()), name));
    let mut ranked = Vec::from_iter(rated);
    ranked.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    ranked
}

fn likeness(written: &str, name: &str) -> f64 {
    let one_holds_other = name.len().min(written.len()) >= SHORTEST_CONTAINED
        && (name.contains(written) || written.contains(name));
    let least = if one_holds_other { NEAR } else { 0.0 };
    strsim::normalized_damerau_levenshtein(written, name).max(least)
}
