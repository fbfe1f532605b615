//! Remembers searches of a source, so that a value which repeats itself stays linear.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{Atom, AtomKind, Date, Places, Source, Unit};

/// A number with fewer places is as quick to find again as to remember.
const WORTH_KEEPING: usize = 16;

pub struct Lookup<'s> {
    pub source: &'s Source,
    /// The only sentences or cells that count, if not all do.
    within: Option<(Unit, &'s HashSet<usize>)>,
    left_out: HashSet<usize>,
    searches: RefCell<HashMap<String, Vec<(AtomKind, Found)>>>,
    /// Dates of many years share the mentions that have no year.
    dates: RefCell<HashMap<Date, Rc<Mentions>>>,
    url_paths: OnceCell<HashSet<&'s str>>,
}

#[derive(Clone)]
pub struct Found(Vec<Rc<Mentions>>);

struct Mentions {
    places: Places,
    are_only_instructed: bool,
}

impl Found {
    pub fn count(&self) -> usize {
        self.0.iter().map(|mentions| mentions.places.len()).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.0.iter().flat_map(|mentions| &mentions.places).copied()
    }

    fn is_in(&self, (unit, index): (Unit, usize), source: &Source) -> bool {
        let has = |places: &Places| {
            places.binary_search_by_key(&index, |&place| source.unit_at(unit, place)).is_ok()
        };
        self.0.iter().any(|mentions| has(&mentions.places))
    }

    /// Whether it stands in an instruction and nowhere else.
    pub fn is_only_instructed(&self) -> bool {
        !self.is_empty()
            && self
                .0
                .iter()
                .all(|mentions| mentions.are_only_instructed || mentions.places.is_empty())
    }
}

impl<'s> Lookup<'s> {
    pub fn new(source: &'s Source) -> Self {
        let (searches, dates, url_paths) = Default::default();
        Self { source, within: None, left_out: HashSet::new(), searches, dates, url_paths }
    }

    /// Finds only what stands in these sentences or cells.
    pub fn within(source: &'s Source, unit: Unit, indexes: &'s HashSet<usize>) -> Self {
        Self { within: Some((unit, indexes)), ..Self::new(source) }
    }

    pub fn without_cells(self, left_out: HashSet<usize>) -> Self {
        Self { left_out, ..self }
    }

    /// Whether one of those holds all the atoms.
    pub fn has_together(&self, atoms: &[Atom]) -> bool {
        let Some((unit, _)) = self.within.filter(|(_, indexes)| !indexes.is_empty()) else {
            return false;
        };
        let parts = Vec::from_iter(atoms.iter().map(|atom| self.find(atom)));
        let Some(rarest) = parts.iter().min_by_key(|part| part.count()) else { return true };
        let holds_all = |index| parts.iter().all(|part| part.is_in((unit, index), self.source));
        rarest.places().map(|place| self.source.unit_at(unit, place)).any(holds_all)
    }

    pub fn find(&self, atom: &Atom) -> Found {
        let mut searches = self.searches.borrow_mut();
        let mut earlier = searches.get(&atom.text).into_iter().flatten();
        if let Some((_, found)) = earlier.find(|(kind, _)| *kind == atom.kind) {
            return found.clone();
        }
        let readings = if let AtomKind::Date(readings) = &atom.kind { &readings[..] } else { &[] };
        let dates = readings.iter().flat_map(|&date| self.source.mentioned_as(date));
        let mut found = Found(dates.map(|date| self.date(date)).collect());
        if found.0.is_empty() {
            let places = self.source.find(atom);
            let is_quick = places.len() < WORTH_KEEPING
                && matches!(atom.kind, AtomKind::Number(_) | AtomKind::Digits(_));
            found = Found(vec![self.mentions(places)]);
            if is_quick {
                return found;
            }
        }
        searches.entry(atom.text.clone()).or_default().push((atom.kind.clone(), found.clone()));
        found
    }

    fn date(&self, date: Date) -> Rc<Mentions> {
        self.dates
            .borrow_mut()
            .entry(date)
            .or_insert_with(|| self.mentions(self.source.places_of(date)))
            .clone()
    }

    fn mentions(&self, mut places: Places) -> Rc<Mentions> {
        let are_only_instructed = self.source.instructions().are_only_source_of(&places);
        self.within.inspect(|(unit, within)| {
            places.retain(|&place| {
                within.contains(&self.source.unit_at(*unit, place))
                    && !self.left_out.contains(&self.source.unit_at(Unit::Cell, place))
            })
        });
        Rc::new(Mentions { places, are_only_instructed })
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
