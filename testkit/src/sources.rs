//! Documents from many locales, each with a right and a wrong extraction.

use std::fmt;

use jmend::{Options, Source};
use serde_json::Value;

/// How many of each kind the gate accepts, and of how many.
#[derive(Default)]
pub struct Accepted {
    pub right: (usize, usize),
    pub wrong: (usize, usize),
}

impl Accepted {
    /// With no locale, a wrong value does not count if its row says that only a locale shows it.
    pub fn among(rows: &[Value], has_locale: bool) -> Self {
        let mut accepted = Self::default();
        for row in rows {
            let text = |field: &str| row[field].as_str().expect("a string");
            let options = Options::new().source(match has_locale {
                true => Source::in_locale(text("source"), text("locale").parse().expect("a tag")),
                false => Source::new(text("source")),
            });
            let count = |field: &str, (passed, all): &mut (usize, usize)| {
                *passed += usize::from(options.gate(&row[field].to_string()).is_ok());
                *all += 1;
            };
            count("right", &mut accepted.right);
            if has_locale || row["settled"] != false {
                count("wrong", &mut accepted.wrong);
            }
        }
        accepted
    }

    pub fn is_within(&self, least_right_percent: usize, most_wrong_percent: usize) -> bool {
        self.right.1 > 0
            && self.right.0 * 100 >= self.right.1 * least_right_percent
            && self.wrong.0 * 100 <= self.wrong.1 * most_wrong_percent
    }
}

/// As two cells of a table.
impl fmt::Display for Accepted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [right, wrong] = [self.right, self.wrong].map(|(passed, all)| {
            format!("{passed} of {all} ({:.1}%)", 100.0 * passed as f64 / all as f64)
        });
        write!(f, "{right} | {wrong}")
    }
}
