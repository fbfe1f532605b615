//! Remembers searches of a source, so that a value which repeats itself stays linear.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::{Atom, Places, Source, Unit, Wanted};

/// A key with fewer places is as quick to find again as to remember.
const WORTH_KEEPING: usize = 16;

pub struct Lookup<'s> {
    pub source: &'s Source,
    /// If this is `None`, all of the source counts.
    within: Option<Within<'s>>,
    /// Cells that do not count, even inside `within`.
    left_out: HashSet<usize>,
    searches: RefCell<HashMap<Wanted, Rc<Mentions>>>,
}

/// The only sentences or cells that count.
#[derive(Clone, Copy)]
struct Within<'s> {
    unit: Unit,
    indexes: &'s HashSet<usize>,
}

/// Where the source has an atom, in each of the forms that will do.
pub struct Found(Vec<Rc<Mentions>>);

struct Mentions {
    places: Places,
    /// In all of the source, it stands only in instructions to the model.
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

    /// Whether it stands in the sentence or cell with this index.
    fn is_in(&self, unit: Unit, index: usize, source: &Source) -> bool {
        let has = |places: &Places| {
            places.binary_search_by_key(&index, |&place| source.unit_at(unit, place)).is_ok()
        };
        self.0.iter().any(|mentions| has(&mentions.places))
    }

    /// Whether it stands in an instruction and nowhere else.
    pub fn is_only_instructed(&self) -> bool {
        let mut present = self.0.iter().filter(|mentions| !mentions.places.is_empty());
        !self.is_empty() && present.all(|mentions| mentions.are_only_instructed)
    }
}

impl<'s> Lookup<'s> {
    pub fn new(source: &'s Source) -> Self {
        Self { source, within: None, left_out: HashSet::new(), searches: RefCell::default() }
    }

    /// Finds only what stands in these sentences or cells.
    pub fn within(source: &'s Source, unit: Unit, indexes: &'s HashSet<usize>) -> Self {
        Self { within: Some(Within { unit, indexes }), ..Self::new(source) }
    }

    pub fn without_cells(self, left_out: HashSet<usize>) -> Self {
        Self { left_out, ..self }
    }

    /// Whether one of the sentences or cells that count holds all the atoms.
    pub fn has_together(&self, atoms: &[Atom]) -> bool {
        let Some(Within { unit, indexes }) = self.within else { return false };
        if indexes.is_empty() {
            return false;
        }
        let parts = Vec::from_iter(atoms.iter().map(|atom| self.find(atom)));
        let Some(rarest) = parts.iter().min_by_key(|part| part.count()) else { return true };
        let holds_all = |index| parts.iter().all(|part| part.is_in(unit, index, self.source));
        rarest.places().map(|place| self.source.unit_at(unit, place)).any(holds_all)
    }

    pub fn find(&self, atom: &Atom) -> Found {
        let mut found = Vec::new();
        for wanted in &atom.wanted {
            match wanted {
                // Dates of many years share the mentions that have no year.
                Wanted::Date(date) => {
                    for mentioned in self.source.mentioned_as(*date) {
                        found.push(self.search(&Wanted::Date(mentioned)));
                    }
                }
                _ => found.push(self.search(wanted)),
            }
        }
        Found(found)
    }

    fn search(&self, wanted: &Wanted) -> Rc<Mentions> {
        if let Some(known) = self.searches.borrow().get(wanted) {
            return known.clone();
        }
        let places = self.source.find(wanted);
        let is_quick =
            places.len() < WORTH_KEEPING && matches!(wanted, Wanted::Key(_) | Wanted::Bare(..));
        let mentions = self.mentions(places);
        if !is_quick {
            self.searches.borrow_mut().insert(wanted.clone(), mentions.clone());
        }
        mentions
    }

    fn mentions(&self, mut places: Places) -> Rc<Mentions> {
        let are_only_instructed = self.source.instructions().are_only_source_of(&places);
        if let Some(Within { unit, indexes }) = self.within {
            places.retain(|&place| {
                indexes.contains(&self.source.unit_at(unit, place))
                    && !self.left_out.contains(&self.source.unit_at(Unit::Cell, place))
            });
        }
        Rc::new(Mentions { places, are_only_instructed })
    }
}
