//! What the source has in the place of something that it does not have.

use std::ops::Range;

use super::index::Key;
use super::{Atom, Source, Wanted};
use crate::json::{brief, quote};
use crate::text::Slice;
use crate::verify::facts::time::HALF_DAY;
use crate::verify::facts::{Fact, Kind, Noun, Time};

/// Only an atom's first forms are explained. The later ones are looser readings of it.
const MOST_FORMS: usize = 2;

impl Source {
    /// How the source has the digits of an atom that it does not have, if it has them at all.
    pub(crate) fn misreading(&self, atom: &Atom) -> Option<String> {
        atom.wanted.iter().take(MOST_FORMS).find_map(|wanted| match wanted {
            Wanted::Key(Key::Number(number)) => {
                Some(self.misread_number(self.first_under(Key::LookAlike(number.clone()))?))
            }
            Wanted::Bare(number, _) => {
                let fact = self.first_under(Key::Number(number.clone()))?;
                Some(format!("its {} is in another unit or currency", self.quoted(&fact.span)))
            }
            Wanted::Date(date) => {
                let span = self.dates().look_alikes.get(date)?;
                Some(format!(
                    "its {} has the day and the month in another order, or is of another century",
                    self.quoted(span)
                ))
            }
            Wanted::Time(time) if atom.noun == Noun::Time => {
                let span = self.same_on_a_dial(time)?;
                Some(format!(
                    "its {} is in the other half of the day, in another zone or on another day",
                    self.quoted(span)
                ))
            }
            _ => None,
        })
    }

    fn misread_number(&self, Fact { span, kind, .. }: &Fact) -> String {
        let quoted = self.quoted(span);
        let Kind::Number(number) = kind else {
            return format!("those digits are a piece of the {} {quoted}", kind.noun());
        };
        let Some(meant) = number.readings.first() else {
            return format!("it has the code {quoted}, with its zeros");
        };
        let shown = brief(&meant.to_plain_string());
        if *meant < 0 {
            format!("its {quoted} is marked as negative, so it is {shown}")
        } else {
            format!("its {quoted} is {shown}")
        }
    }

    /// The span of the first time that a clock of twelve hours shows as it shows `wanted`.
    fn same_on_a_dial(&self, wanted: &Time) -> Option<&Range<usize>> {
        let on_dial = wanted.clocks.first()? % HALF_DAY;
        let either = Time::at(vec![on_dial, on_dial + HALF_DAY]);
        let place = self.find_time(&either).into_iter().min()?;
        Some(&self.facts_at(place).find(|fact| matches!(fact.kind, Kind::Time(_)))?.span)
    }

    /// The sure fact at the first place that is indexed under `key`.
    fn first_under(&self, key: Key) -> Option<&Fact> {
        let place = *self.0.places.get(&key)?.first()?;
        self.facts_at(place).find(|fact| fact.is_sure())
    }

    fn quoted(&self, span: &Range<usize>) -> String {
        brief(&quote(self.0.folded.cased.part(span.clone()).trim()))
    }
}
