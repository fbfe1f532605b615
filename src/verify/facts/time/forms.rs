//! The spellings of times.

use regex::Regex;

use crate::lazy::Lazy;
use crate::verify::facts::{Surety, pattern};

/// In folded text.
///
/// `HALF` says which half of the day it is after the time, `PART` says so before it, and `LETTER` is a
/// bare `a` or `p`. `h`, `m`, `s` and `ms` are the figures. With `to`, the minutes come before the hour.
/// `from` and `ranged` must stand beside the time, but are no part of it. A pattern may use a name
/// only once, so a second `m` is `m0`.
#[rustfmt::skip]
const FORMS: &[(Surety, &str)] = &[
    // `08:15:22`, `11:55 pm`
    (Surety::Surely, r"PART?(?<h>##?):(?<m>##)(?::(?<s>##)(?:\.(?<ms>#{1,3})#*|,(?<ms0>###))?)?(?: ?(?:uhr|uur|hrs?|hs?)END)?(?:HALF|LETTER)?"),
    // `2.30pm`
    (Surety::Surely, r"(?<h>##?)(?:[.h]?(?<m>##))?(?: ?(?:o'clock|uhr|heures?|h|часов|часа))?HALF"),
    // `14.30 uhr`
    (Surety::Surely, r"PART?(?<h>##?)(?:\.(?<m>##))? ?(?:uhr|uur|o'clock)END"),
    // `14h30`
    (Surety::Surely, r"(?<h>##?)(?:h| h | uhr | heures |u)(?<m>##)END"),
    // `午後2時半`
    (Surety::Surely, r"PART?(?<h>NUMERAL) ?[時时点點시] ?(?:(?<m>NUMERAL) ?[分분]|(?<m0>##)|(?<thirty>[半반]))"),
    // `quarter to 8`, `halb 8`
    (Surety::Surely, r"(?:(?<thirty>half past)|(?<halb>halb)|(?<quarter>quarter|viertel|kwart) (?:past|after|nach|over|(?<to>to|vor|voor))|(?<minutes>##?) past) (?<h>##?)HALF?"),
    // `下午三点`
    (Surety::Maybe, r"PART?(?<h>NUMERAL) ?[時时点點시](?<fifteen>一刻)?"),
    // `14.30`, `14h`
    (Surety::Maybe, r"(?<h>##?)(?:\.(?<m>##)(?: ?(?:hrs?|h))?|h(?<m0>##)m(?:in)?|(?: ?(?:h|u|hs|heures?|horas))END)"),
    // `0930 hrs`
    (Surety::Maybe, r"(?<h>##)(?<m>##)(?<s>##)?(?: ?(?:hrs?|h)END)?"),
    // `20260302t0914`
    (Surety::Maybe, r"(?<from>#{8}t)(?<h>##)(?<m>##)(?<s>##)?"),
    // `14 horas`
    (Surety::Maybe, r"(?<h>##?) (?:час|godz|hor|ore)[a-zа-я]{0,4}HALF?"),
    // `930a`
    (Surety::Maybe, r"(?<h>##?)(?<m>##)?LETTER"),
    // `at 8`
    (Surety::Maybe, r"(?:at|by|from|until|till|um|ab|a|alle|ore|as|las|om|o|в|godz\.) (?<h>##?)(?: (?<m>##))?END"),
    // `8 30 pm`
    (Surety::Maybe, r"(?<h>##?)[ -](?<m>##)HALF"),
    // `ore 14,30`
    (Surety::Maybe, r"(?:ore|alle|um|as|las|в|с|до|godz\.) (?<h>##?)[,-](?<m>##)"),
    // `8 y media`
    (Surety::Surely, r"(?<h>##?)(?: heures?| h)? (?:y|et|e|(?<to>menos|moins|meno)) (?:(?<thirty>media|demie?|mezz[ao]|meia)|(?<fifteen>(?:un |le )?[cq]uarto?))ENDHALF?"),
    // `8 menos 10`
    (Surety::Maybe, r"(?<h>##?)(?: heures?| h)? (?:y|et|e|(?<to>menos|moins|meno)) (?<minutes>##?)HALF?"),
    // `10 to 8`
    (Surety::Maybe, r"(?:(?<thirty>half)|(?<minutes>##?) (?:after|nach|over|(?<to>to|vor|voor))) (?<h>##?)HALF?"),
    // The start of `9-17`
    (Surety::Maybe, r"(?<h>##?)(?<ranged>-##?)END"),
    // The end of `9-17`
    (Surety::Maybe, r"(?<from>##?-)(?<h>##?)END"),
    // `noon`, `midnight`
    (Surety::Maybe, r"(?:(?<noon>noon|midday|midi|mittag|mediodia|mezzogiorno|meio-dia|полдень|正午)|midnight|minuit|mitternacht|medianoche)END"),
];
const EARLY: &str = r"a\.? ?m\.?|in the morning|morgens|fruh|du matin|de la manana|da manha|del mattino|утра|ночи|rano";
const LATE: &str = "p\\.? ?m\\.?|noon|in the (?:afternoon|evening)|at night|tonight|abends|nachmittags|\
    du soir|de l'apres-midi|de la (?:tarde|noche)|da (?:tarde|noite)|di sera|del pomeriggio|вечера|дня";
const EARLY_BEFORE: &str = "午前|上午|早上|凌晨|朝|오전";
const LATE_BEFORE: &str = "午後|下午|中午|晚上|傍晚|夕方|夜|오후";

pub static PATTERNS: Lazy<Vec<(Surety, Regex)>> = Lazy::new(|| {
    let compile = |&(surety, form): &(Surety, &str)| {
        let form = form
            .replace("HALF", &format!("(?: ?(?:(?<early>{EARLY})|(?<late>{LATE})))"))
            .replace("LETTER", "(?:(?:(?<early_letter>a)|(?<late_letter>p))END)")
            .replace(
                "PART",
                &format!("(?:(?:(?<early_part>{EARLY_BEFORE})|(?<late_part>{LATE_BEFORE})) ?)"),
            )
            .replace("NUMERAL", "##?|[〇零一二两三四五六七八九十]{1,3}")
            .replace("END", r"(?-u:\b{end-half})");
        (surety, pattern(&form))
    };
    FORMS.iter().map(compile).collect()
});
