//! How each locale writes numbers and dates.

mod table;

use std::str::FromStr;

pub(crate) use table::{Currency, Meaning, currency, dialling, era, month, scale};

use super::SetupError;

/// How a text writes its numbers and dates. It is parsed from a BCP 47 tag.
///
/// ```
/// let source = jmend::Source::in_locale("Total: $45.990", "es-CL".parse()?);
/// let options = jmend::Options::new().source(source);
/// assert!(options.gate("45990").is_ok() && options.gate("45.99").is_err());
/// # Ok::<(), jmend::SetupError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Locale {
    pub(crate) language: &'static str,
    pub(crate) region: Option<&'static str>,
    pub(crate) decimal: char,
    /// Between the groups of a number's digits.
    pub(crate) group: char,
    pub(crate) order: Order,
}

/// Which part of a date comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Order {
    Day,
    Month,
    Year,
}

impl FromStr for Locale {
    type Err = SetupError;

    /// A region that has no habits of its own has its language's. `de_CH.UTF-8` is read too.
    fn from_str(tag: &str) -> Result<Self, SetupError> {
        let lower = tag.trim().to_lowercase();
        let mut subtags = lower.split('.').next().unwrap_or_default().split(['-', '_']);
        let language = subtags.next().unwrap_or_default();
        // One letter starts an extension, as in `-u-nu-latn`. Four name a script, as in `zh-Hant-TW`.
        let region = subtags.take_while(|subtag| subtag.len() > 1).find(|subtag| subtag.len() < 4);
        let regional = region.and_then(|region| table::locale(&format!("{language}-{region}")));
        let Some(locale) = regional.or_else(|| table::locale(language)) else {
            return Err(unknown(tag));
        };
        Ok(Self { region: region.and_then(known_region), ..locale })
    }
}

/// The table's own spelling of a region: `CH` for `ch`.
fn known_region(subtag: &str) -> Option<&'static str> {
    dialling().map(|plan| plan.region).find(|region| region.eq_ignore_ascii_case(subtag))
}

fn unknown(tag: &str) -> SetupError {
    const LONGEST_SHOWN: usize = 40;
    let tag = crate::json::clip(tag, LONGEST_SHOWN);
    SetupError::new(format!("there is no locale {tag:?}; give a tag such as de-DE or en-IN"))
}
