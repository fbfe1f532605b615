//! Reads one match of a date's form.

use std::ops::Range;

use regex::Captures;

use super::Date;
use super::forms::Scope;
use super::mention::{Mention, Reading};
use crate::text::Slice;
use crate::verify::facts::chars::ends_with_digit;
use crate::verify::facts::{Text, numerals};
use crate::verify::locale::{self, Meaning, Order};

const THIS_CENTURY: i16 = 2000;
/// Outside these, four digits beside a month are more often a count.
const USUAL_YEARS: Range<i16> = 1500..2200;
/// These years are of the Buddhist calendar: 2569 is 2026.
const BUDDHIST_YEARS: Range<i16> = 2401..2700;
const BUDDHIST_LEAD: i16 = 543;
const ROMAN: &str = "i ii iii iv v vi vii viii ix x xi xii";

pub struct Found<'a> {
    pub text: &'a Text<'a>,
    pub groups: &'a Captures<'a>,
    /// What is being looked for.
    pub scope: Scope,
    /// The narrowest scope that has this form.
    pub form_scope: Scope,
}

impl Found<'_> {
    pub fn mention(&self) -> Option<Mention> {
        let span = self.groups.get_match().start()..self.groups.name("end")?.start();
        let needs_own_token = self.groups[0].starts_with(|first: char| first.is_ascii());
        if needs_own_token && !self.text.starts_token(&span) {
            return None;
        }
        let year = match self.group("era") {
            Some(era) => Some(locale::era(era.trim_end_matches('.'))? + self.written_year()?),
            None => self.written_year().map(|year| self.in_common_era(year)),
        };
        let named = match self.group("name") {
            Some(name) => Some(locale::month(name, self.text.habits.language)?),
            None => None,
        };
        // In a value, `2 set` is far more often English than September.
        let needs_known_language =
            self.scope == Scope::English || self.scope == Scope::Value && year.is_none();
        if needs_known_language && self.is_foreign(named) {
            return None;
        }
        let mut readings = match named.map(|month| month.value).or_else(|| self.numbered_month()) {
            Some(month) => self.in_month(year, month),
            None => self.in_each_order(year)?,
        };
        readings.retain(|reading| reading.date.exists());
        readings.dedup();
        if readings.is_empty() {
            return None;
        }
        let is_likely = match year {
            Some(year) => USUAL_YEARS.contains(&year),
            None => !self.is_foreign(named) && !self.may_be_verb(),
        };
        Some(Mention {
            is_sure: is_likely && self.has_sure_shape(&span) && self.stands_apart(&span),
            span,
            readings,
            has_dots: self.has_dots(),
            language: named.map(|month| month.language),
            has_short_year: self.has_short_year(),
            is_range: self.group("to").is_some(),
        })
    }

    /// The day, and the other day of a range.
    fn in_month(&self, year: Option<i16>, month: i8) -> Vec<Reading> {
        let on = |day| Reading { date: Date { year, month, day }, order: None };
        let day = self.small_figure("d");
        vec![on(day), on(self.small_figure("to").or(day))]
    }

    /// `03/04/26` is in April or in March. In a source it may also be in 2003.
    fn in_each_order(&self, year: Option<i16>) -> Option<Vec<Reading>> {
        let first = self.small_figure("a")?;
        let second = self.small_figure("b")?;
        let reading = |order, year, month, day| Reading {
            date: Date { year, month, day },
            order: Some(order),
        };
        let mut readings = vec![
            reading(Order::Day, year, second, Some(first)),
            reading(Order::Month, year, first, Some(second)),
        ];
        if self.scope == Scope::Source && self.has_short_year() {
            let year = Some(THIS_CENTURY + i16::from(first));
            readings.push(reading(Order::Year, year, second, self.small_figure("y")));
        }
        Some(readings)
    }

    fn written_year(&self) -> Option<i16> {
        self.figure("y").or_else(|| self.figure("y0"))
    }

    fn has_short_year(&self) -> bool {
        self.group("era").is_none() && self.written_year().is_some_and(|year| year < 100)
    }

    /// For a year that is written with no era.
    fn in_common_era(&self, year: i16) -> i16 {
        if self.has_short_year() {
            THIS_CENTURY + year
        } else if BUDDHIST_YEARS.contains(&year) && self.scope > Scope::English {
            year - BUDDHIST_LEAD
        } else {
            year
        }
    }

    fn numbered_month(&self) -> Option<i8> {
        let Some(roman) = self.group("roman") else { return self.small_figure("m") };
        (1..).zip(ROMAN.split(' ')).find(|&(_, name)| name == roman).map(|(month, _)| month)
    }

    /// Whether the month is named neither in English nor in the text's language.
    fn is_foreign(&self, named: Option<Meaning>) -> bool {
        named.is_some_and(|month| {
            month.language != "en" && Some(month.language) != self.text.habits.language
        })
    }

    /// `20 may attend`
    fn may_be_verb(&self) -> bool {
        self.groups.name("name").is_some_and(|name| {
            let cased = self.text.folded.cased.part(name.range());
            matches!(name.as_str(), "may" | "march") && !cased.starts_with(char::is_uppercase)
        })
    }

    fn has_dots(&self) -> bool {
        self.group("mark") == Some(".")
    }

    fn has_sure_shape(&self, span: &Range<usize>) -> bool {
        // `20260302T0914`
        let is_stamp = span.len() == "20260302".len() && self.text.after(span).starts_with('t');
        if self.form_scope == Scope::Source && !is_stamp {
            return false;
        }
        // `1/2-30`
        let has_mixed_marks =
            self.group("mark2").is_some_and(|mark| Some(mark) != self.group("mark"));
        // `1.2.30`
        let may_be_version = self.has_dots() && span.len() < "01.02.30".len();
        let needs_full_year = has_mixed_marks || may_be_version;
        !(needs_full_year && self.has_short_year())
    }

    /// Whether it is in one cell, and no piece of longer figures.
    fn stands_apart(&self, span: &Range<usize>) -> bool {
        let written = self.text.at(span);
        let joins = |mark: u8| match mark {
            b'.' => true,
            b'-' | b'/' => written.as_bytes().contains(&mark),
            _ => false,
        };
        // The `1.11.10` of `10.1.11.10`
        let follows_figures =
            matches!(*self.text.before(span).as_bytes(), [.., b'0'..=b'9', mark] if joins(mark));
        let runs_on = ends_with_digit(written)
            && match *self.text.after(span).as_bytes() {
                // The 12 of `4 Mar 12:30` is no year, but a log has `02/Mar/2026:09:14`.
                [b':', b'0'..=b'9', ..] => !written.contains('/'),
                // `03-1234-5678` and `Mar 3 1850.00`
                [mark, b'0'..=b'9', ..] => joins(mark),
                _ => false,
            };
        self.text.folded.is_in_one_cell(span) && !follows_figures && !runs_on
    }

    fn group(&self, name: &str) -> Option<&str> {
        self.groups.name(name).map(|group| group.as_str())
    }

    fn figure(&self, name: &str) -> Option<i16> {
        match self.group(name)? {
            // The first year of an era.
            "元" => Some(1),
            written => numerals::figure(written)?.try_into().ok(),
        }
    }

    fn small_figure(&self, name: &str) -> Option<i8> {
        self.figure(name)?.try_into().ok()
    }
}
