//! Numbers, dates and codes as each locale writes them.

use jmend::parts::Locale;
use jmend::{Options, Source};
use jmend_testkit::corpora::parse_rows;
use jmend_testkit::sources::Accepted;

/// Each row is a locale or none, a source, the value that it states, and one that it does not.
fn check(rows: &[(&str, &str, &str, &str)]) {
    let fails = |&&(tag, text, right, wrong): &&(&str, &str, &str, &str)| {
        let source = match tag {
            "" => Source::new(text),
            tag => Source::in_locale(text, tag.parse().unwrap()),
        };
        let options = Options::new().source(source);
        options.gate(right).is_err() || options.gate(wrong).is_ok()
    };
    let failed = Vec::from_iter(rows.iter().filter(fails));
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn a_locale_or_the_source_itself_settles_the_marks() {
    check(&[
        ("de-DE", "Menge 3.700", "3700", "3.7"),
        ("en-US", "Weight 3.700", "3.7", "3700"),
        ("es-CL", "Total $18.490", "18490", "18.49"),
        ("", "Total $18.490 CLP", "18490", "18.49"),
        ("", "Menge 3.700, Preis 12,50", "3700", "3.7"),
        ("", "Miete 1.300,- im Monat", "1300", "1.3"),
        ("en-IN", "Total Rs. 12,34,567.80", "1234567.8", "12"),
        ("de-CH", "CHF 7'310.25", "7310.25", "310.25"),
        ("de-CH", "Betrag\nCHF      7 310.25", "7310.25", "310.25"),
        ("de-CH", "Depot: Fr. –.80", "0.8", "80"),
        ("de-DE", "Lampe 2 150,00 300,00", "[2, 150, 300]", "50"),
        ("fr-FR", "Total 17€45", "17.45", "17"),
        ("ru-RU", "Итого 12 400 руб. 30 коп.", "12400.3", "12400"),
        ("ar-EG", "المجموع ٣٤٥٫٥٠", "345.5", "345"),
    ]);
}

#[test]
fn the_sign_and_the_scale_are_part_of_a_number() {
    check(&[
        ("", "Sales of 2.5 million", "2500000", "2.5"),
        ("", "Balance -48.10", "-48.1", "48.1"),
        ("", "Adjustment (48.10)", "-48.1", "48.1"),
        ("", "Discount (-)48.10", "-48.1", "48.1"),
        ("de-DE", "Rabatt 4,20-", "-4.2", "4.2"),
        ("de-DE", "Pfand    4,20-B", "-4.2", "4.2"),
        ("ja-JP", "値引 △3,000円", "-3000", "3000"),
        ("ja-JP", "合計 12万円", "120000", "12"),
        ("zh-CN", "总额1.2亿元", "120000000", "1.2"),
        ("en-IN", "Rs. 3 crore 20 lakh", "32000000", "30000000"),
        ("ja-JP", "領収 ￥９，８００－", "9800", "-9800"),
        ("en-IN", "Loan of ₹4.5 lakh", "450000", "4.5"),
    ]);
}

#[test]
fn dates_are_read_in_their_own_language_and_order() {
    let rows = [
        ("", "am 9. März 2026"),
        ("", "09. Mrz 2026"),
        ("", "le 9 mars 2026"),
        ("", "9 de marzo de 2026"),
        ("", "9 марта 2026 г."),
        ("", "DEP 09MAR2026"),
        ("", "DTM 20260309"),
        ("", "Datum 09.03.2026"),
        ("", "03/09/2026 and 03/21/2026"),
        ("en-GB", "on 09/03/2026"),
        ("en-US", "on 03/09/2026"),
        ("ja-JP", "令和8年3月9日"),
        ("ja-JP", "期限 R8.3.9"),
        ("zh-CN", "二〇二六年三月九日"),
    ];
    check(&rows.map(|(tag, source)| (tag, source, "\"2026-03-09\"", "\"2026-09-03\"")));
    check(&[
        ("", "le 1er août 2026", "\"2026-08-01\"", "\"2026-01-08\""),
        ("", "le 7 décembre 2026", "\"2026-12-07\"", "\"2025-12-07\""),
        ("", "on 31 December 2026", "\"2026-12-31\"", "\"2026-12-30\""),
    ]);
}

#[test]
fn a_code_in_groups_is_one_code() {
    let iban = "IBAN NL91 ABNA 0417 1643 00";
    check(&[
        ("", iban, "\"NL91ABNA0417164300\"", "\"NL91ABNA04171643\""),
        ("", iban, "\"NL91 ABNA 0417 1643 00\"", "\"NL91 ABNA 1643 0417 00\""),
        ("", iban, "\"nl91 abna 0417 1643 00\"", "\"NL91 ABNA 0417 00\""),
        (
            "",
            "FR76 1234 5000 0198 7654 3210 012",
            "\"FR7612345000019876543210012\"",
            "\"FR761234500001\"",
        ),
        ("", "CPF 529.982.247-25", "\"52998224725\"", "\"52998224752\""),
        ("", "Host 192.168.11.10", "\"192.168.11.10\"", "\"192.168.1.110\""),
        ("", "Customer 000736", "\"000736\"", "\"736\""),
        ("", "Account 0073-6120", "\"0073-6120\"", "\"73-6120\""),
    ]);
}

#[test]
fn a_tag_is_read_in_any_usual_spelling_and_an_unknown_one_is_an_error() {
    assert!(["de", "DE-de", "de_AT", "zh-Hant-TW"].iter().all(|tag| tag.parse::<Locale>().is_ok()));
    assert!(["", "german", "zz-ZZ"].iter().all(|tag| tag.parse::<Locale>().is_err()));
}

#[test]
fn documents_meet_the_bar_and_those_held_out_are_as_documented() {
    let tuned_on = parse_rows(include_bytes!("../../corpus/documents/tuned-on.jsonl"));
    let held_out = parse_rows(include_bytes!("../../corpus/documents/held-out.jsonl"));
    for (name, has_locale) in [("With their locale", true), ("With none", false)] {
        assert!(Accepted::among(&tuned_on, has_locale).is_within(98, 1), "{name}");
        let row = format!("| {name} | {} |", Accepted::among(&held_out, has_locale));
        assert!(include_str!("../../docs/checks.md").contains(&row), "docs/checks.md lacks {row}");
    }
}

#[test]
fn awkward_documents_meet_the_bar_and_those_held_out_are_as_documented() {
    let tuned_on = parse_rows(include_bytes!("../../corpus/documents/awkward-tuned-on.jsonl"));
    let held_out = parse_rows(include_bytes!("../../corpus/documents/awkward-held-out.jsonl"));
    assert!(Accepted::among(&tuned_on, true).is_within(98, 2));
    for (name, has_locale) in
        [("Awkward ones, with their locale", true), ("Awkward ones, with none", false)]
    {
        let row = format!("| {name} | {} |", Accepted::among(&held_out, has_locale));
        assert!(include_str!("../../docs/checks.md").contains(&row), "docs/checks.md lacks {row}");
    }
}
