//! The spellings of dates.

use regex::Regex;

use crate::lazy::Lazy;
use crate::verify::facts::pattern;

/// How much is taken for a date. Each scope has the forms of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// Figures and English, which a schema's repair may rewrite.
    English,
    /// Any language.
    Value,
    /// Also forms that are too like a code or a fraction to be looked for in a value.
    Source,
}

/// In folded text, the fullest first.
///
/// `y`, `m` and `d` are the parts in figures, and `y0` is a year that comes first. `name` and `roman`
/// give the month too. `a` and `b` are a day and a month in either order, each with its `mark` after
/// it. `to` is the other day of a range.
#[rustfmt::skip]
const FORMS: &[(Scope, &str)] = &[
    // `令和8年3月4日`, `r8.3.4`
    (Scope::Value, r"(?<era>ERA) ?(?<y>NUMERAL) ?[年./-] ?(?<m>NUMERAL) ?[月./-](?: ?(?<d>NUMERAL)日?)?"),
    // `2026-03-04`
    (Scope::English, r"(?<y>#{4}) ?[-/.年년] ?(?<m>#{1,2}) ?[-/.月월] ?(?<d>#{1,2})(?:日 ?[-~〜至到] ?(?<to>#{1,2})日|[日일])?"),
    // `二〇二六年三月四日`
    (Scope::Value, r"(?<y>NUMERAL) ?[年년] ?(?<m>NUMERAL) ?[月월](?: ?(?<d>NUMERAL) ?[日일号](?: ?[-~〜至到] ?(?<to>NUMERAL)[日일号])?)?"),
    // `12.-14.03.2026`
    (Scope::Value, r"(?<to>#{1,2})(?:\. ?-|-| (?:-|a|al|au|по) |\.? bis) ?(?<d>#{1,2})[./](?<m>#{1,2})[./](?<y>#{4})"),
    // `03/04/2026`, `28.10.26`
    (Scope::English, r"(?<a>#{1,2})(?<mark>[-/.])(?<b>#{1,2})(?<mark2>[-/.])(?<y>#{4}|#{2})"),
    // `4. 3. 2026`
    (Scope::Value, r"(?<a>#{1,2})(?<mark>[./]) (?<b>#{1,2})[./] (?<y>#{4})"),
    // `04-mar-26`
    (Scope::Value, r"(?<d>#{1,2})[-/]?MONTH(?:[-/]|| ')(?<y>#{2})"),
    // `4th of march '26`
    (Scope::Value, r"(?<d>#{1,2})TH (?:of |de )?MONTH,? '(?<y>#{2})"),
    // `march 4th, '26`
    (Scope::Value, r"MONTH (?<d>#{1,2})TH,? '(?<y>#{2})"),
    // `4.iii.2026`
    (Scope::Value, r"(?<d>#{1,2})[. /-](?<roman>[ivx]{1,4})[. /-](?<y>#{4})"),
    // `21st day of october, 2024`
    (Scope::Value, r"(?<d>#{1,2})TH (?:day of|dias del mes de|dias do mes de) MONTH,? (?:de |del )?(?<y>#{4})"),
    // `4 march 2026`, `3rd to 5th of may`
    (Scope::English, r#"(?:(?<to>#{1,2})TH\.? ?(?:-|to|and|bis|au|al|a|t/m|по) ?)?(?<d>#{1,2})(?:(?:TH|\.|er|\.?o|°|e|-?го|-?е|[»"]) (?:of |de )?|TH[./-]?)MONTH(?:(?:[,/-]| del?)? ?(?<y>#{4}))?"#),
    // `march 4, 2026`, `2023 april 4th to 8th`
    (Scope::English, r"(?:(?<y0>#{4})[,.]?[ -])?MONTH[ -](?:the )?(?<d>#{1,2})TH(?: ?(?:-|to|and) ?(?<to>#{1,2})TH)?(?:(?:, ?|[ -]| of )(?<y>#{4}))?"),
    // `4 thang 3 nam 2026`
    (Scope::Value, r"(?<d>#{1,2}) thang (?<m>#{1,2}),? (?:nam )?(?<y>#{4})"),
    // `march 2026`
    (Scope::English, r"MONTH,? (?:of |de )?(?<y>#{4})"),
    // `2026-03`
    (Scope::English, r"(?<y>#{4})[-/](?<m>#{2})"),
    // `3/2026`
    (Scope::English, r"(?<m>#{1,2})[-/](?<y>#{4})"),
    // `20260304`
    (Scope::Source, r"(?<y>(?:19|20)#{2})(?<m>#{2})(?<d>#{2})"),
    // `4 march 26`
    (Scope::Source, r"(?<d>#{1,2}) MONTH (?<y>#{2})"),
    // `4. marz 26`
    (Scope::Source, r"(?<d>#{1,2})\. ?MONTH ?(?<y>#{2})"),
    // `march 4, 26`
    (Scope::Source, r"MONTH (?<d>#{1,2})TH, (?<y>#{2})"),
    // `mar '26`
    (Scope::Source, r"MONTH(?: ?'|[-/ ])?(?<y>#{2})"),
    // `04 mar/mars 2026`
    (Scope::Source, r"(?<d>#{1,2})[a-z]{0,2}[ ./-]{1,2}(?<name>[a-z]{3})[a-z']{0,7}\.?(?: ?/ ?[a-z]{3,4})?[ ,./-]{1,2}(?<y>#{4}|#{2})"),
    // `sept'r 4th 2026`
    (Scope::Source, r"(?<name>[a-z]{3})[a-z']{0,7}[ ./-]{1,2}(?<d>#{1,2})[a-z]{0,2}[ ,./-]{1,2}(?<y>#{4})"),
    // `04 03 2026`
    (Scope::Source, r"(?<a>#{2}) (?:[·•/-] )?(?<b>#{2}) (?:[·•/-] )?(?<y>#{4}|#{2})"),
    // `03/27`
    (Scope::Source, r"(?<m>#{2})/(?<y>#{2})"),
    // `3月4日`
    (Scope::Value, r"(?<m>NUMERAL) ?[月월] ?(?<d>NUMERAL) ?[日일号](?: ?[-~〜至到] ?(?<to>NUMERAL)[日일号])?"),
    // `3/4`
    (Scope::Source, r"(?<a>#{1,2})(?<mark>/)(?<b>#{1,2})"),
    // `4.3.`
    (Scope::Source, r"(?<a>#{1,2})(?<mark>\.)(?<b>#{1,2})\."),
];

/// The group `end` starts where the date ends. It keeps a date from ending inside a number.
pub static PATTERNS: Lazy<Vec<(Scope, Regex)>> = Lazy::new(|| {
    let compile = |&(scope, form): &(Scope, &str)| {
        let form = form
            .replace("MONTH", r"(?<name>[ก-๛]{1,3}\.[ก-๛]|[a-z\u{E0}-\u{1FFF}]{2,})\.?")
            .replace("TH", "(?:st|nd|rd|th)?")
            .replace("NUMERAL", "(?:#{1,4}|[〇零一二三四五六七八九十元壹贰叁肆伍陆柒捌玖拾]{1,4})")
            .replace("ERA", r"[\u{4E00}-\u{9FFF}]{2}|[rhs]\.?");
        (scope, pattern(&format!("(?:{form})(?<end>[^0-9]|$)")))
    };
    FORMS.iter().map(compile).collect()
});
