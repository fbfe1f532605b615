//! What the source has in the place of something that it does not have.

use std::ops::Range;

use super::atoms::Wanted;
use super::index::Key;
use super::{Atom, Source};
use crate::json::{brief, quote};
use crate::text::Slice;
use crate::verify::facts::{Fact, Kind, Surety, Time};

const HALF_DAY: i32 = 12 * 3600;

impl Source {
    /// How the source has the digits of an atom that it does not have, if it has them at all.
    pub(crate) fn misreading(&self, atom: &Atom) -> Option<String> {
        atom.wanted.iter().take(2).find_map(|wanted| match wanted {
            Wanted::Key(Key::Number(number)) => {
                self.misread_number(self.first(Key::LookAlike(number.clone()))?)
            }
            Wanted::Bare(number, _) => {
                let fact = self.first(Key::Number(number.clone()))?;
                Some(format!("its {} is in another unit or currency", self.quoted(&fact.span)))
            }
            Wanted::Date(date) => {
                let span = self.dates().look_alikes.get(date)?;
                Some(format!(
                    "its {} has the day and the month in another order, or is of another century",
                    self.quoted(span)
                ))
            }
            Wanted::Time(time) if atom.noun == "time" => {
                let span = self.same_on_a_dial(time)?;
                Some(format!(
                    "its {} is in the other half of the day, in another zone or on another day",
                    self.quoted(span)
                ))
            }
            _ => None,
        })
    }

    fn misread_number(&self, Fact { span, kind, .. }: &Fact) -> Option<String> {
        let quoted = self.quoted(span);
        let Kind::Number(number) = kind else {
            return Some(format!("those digits are a piece of the {} {quoted}", kind.name()));
        };
        Some(
            match number.readings.first().map(|meant| (*meant < 0, brief(&meant.to_plain_string())))
            {
                Some((true, meant)) => {
                    format!("its {quoted} is marked as negative, so it is {meant}")
                }
                Some((false, meant)) => format!("its {quoted} is {meant}"),
                None => format!("it has the code {quoted}, with its zeros"),
            },
        )
    }

    fn same_on_a_dial(&self, wanted: &Time) -> Option<&Range<usize>> {
        let on_dial = wanted.clocks.first()? % HALF_DAY;
        let mut either = Time::default();
        either.clocks = vec![on_dial, on_dial + HALF_DAY];
        let place = self.find_time(&either).into_iter().min()?;
        Some(&self.facts_at(place).find(|fact| matches!(fact.kind, Kind::Time(_)))?.span)
    }

    fn first(&self, key: Key) -> Option<&Fact> {
        self.facts_at(*self.0.places.get(&key)?.first()?).find(|fact| fact.surety == Surety::Surely)
    }

    fn quoted(&self, span: &Range<usize>) -> String {
        brief(&quote(self.0.folded.cased.part(span.clone()).trim()))
    }
}
