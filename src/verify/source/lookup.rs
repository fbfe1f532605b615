//! Remembers searches of a source, so that a value which repeats itself stays linear.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{Atom, AtomKind, Places, Source};

/// A number with fewer places is as quick to find again as to remember.
const WORTH_KEEPING: usize = 16;

pub struct Lookup<'s> {
    pub source: &'s Source,
    searches: RefCell<HashMap<String, Vec<Rc<Found>>>>,
    url_paths: OnceCell<HashSet<&'s str>>,
}

pub struct Found {
    kind: AtomKind,
    pub places: Places,
    /// It stands in an instruction and nowhere else.
    pub is_only_instructed: bool,
}

impl<'s> Lookup<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self { source, searches: RefCell::default(), url_paths: OnceCell::new() }
    }

    pub fn find(&self, atom: &Atom) -> Rc<Found> {
        let mut searches = self.searches.borrow_mut();
        let mut earlier = searches.get(&atom.text).into_iter().flatten();
        if let Some(found) = earlier.find(|found| found.kind == atom.kind) {
            return found.clone();
        }
        let places = self.source.find(atom);
        let is_only_instructed = self.source.instructions().are_only_source_of(&places);
        let found = Rc::new(Found { kind: atom.kind.clone(), places, is_only_instructed });
        if found.places.len() >= WORTH_KEEPING || !matches!(atom.kind, AtomKind::Number(_)) {
            searches.entry(atom.text.clone()).or_default().push(found.clone());
        }
        found
    }

    /// Whether the source has the path of `url` in the same letter case, which can name another page.
    pub fn has_path_of(&self, url: &str) -> bool {
        let text = self.source.text();
        let known =
            || self.url_paths.get_or_init(|| text.split_whitespace().filter_map(path_of).collect());
        path_of(url).is_none_or(|path| known().contains(path) || text.contains(path))
    }
}

fn path_of(url: &str) -> Option<&str> {
    let (_, path) = url.split_once("://").map_or(url, |(_, rest)| rest).split_once('/')?;
    Some(path.trim_end_matches(|last: char| !last.is_alphanumeric()))
}
