//! The search at any size: long lists, deep nesting, small windows, and its trace.

use std::sync::Mutex;

use fastrand::Rng;
use jmend::__private::Tuning;
use jmend::{ErrorKind, Options};
use jmend_testkit::words::Words;
use jmend_testkit::{damage, is_value, promises, rows};

fn assert_rows_are_right(options: &Options, count: usize, per_thousand: usize) {
    for (index, fault) in rows::FAULTS.iter().enumerate() {
        let case = fault.case(count, index + count, &mut Rng::with_seed(5));
        let right = rows::right_rows(options.repair(&case.text).unwrap().json(), &case.meant);
        assert!(right * 1000 >= count * per_thousand, "{}: {right} of {count}", fault.name);
    }
}

#[test]
fn a_fault_in_every_row_is_mended_in_every_row() {
    for count in [20, 21, 22, 1200] {
        assert_rows_are_right(&Options::new(), count, 995);
    }
}

#[test]
fn no_row_of_bare_words_depends_on_how_many_follow() {
    for (count, layout) in
        [3, 8, 2000].into_iter().flat_map(|count| [0, 1, 2].map(|layout| (count, layout)))
    {
        let case = rows::bare_table(count, layout, &mut Rng::with_seed(5));
        assert!(is_value(jmend::repair(&case.text).unwrap().json(), &case.meant), "{count} rows");
    }
}

#[test]
fn rows_stay_right_across_windows_and_commits_and_on_a_narrow_beam() {
    static SMALL: Tuning = Tuning { horizon: 64 << 10, trail: 200, ..Tuning::DEFAULT };
    static NARROW: Tuning = Tuning { per_fault: 0, ..Tuning::DEFAULT };
    assert_rows_are_right(&jmend::__private::tuned(Options::new(), &SMALL), 1000, 990);
    assert_rows_are_right(&jmend::__private::tuned(Options::new(), &NARROW), 100, 990);
}

#[test]
fn a_long_row_of_numbers_has_lost_its_commas() {
    let text = format!("[{}]", "7 ".repeat(300));
    assert!(is_value(jmend::repair(&text).unwrap().json(), &vec![7; 300].into()));
}

#[test]
fn a_letter_is_not_taken_for_a_mark_whose_byte_it_resembles() {
    let repaired = |text: &str| jmend::repair(text).unwrap().json().to_owned();
    // `с` ends in the same byte as `、`, and `y` is as far from `{` as that is from `}`.
    let cases = [("{\"a\": \"Плюс\n  \"b\": 1\"}", "с", "т"), (r#"{"a": 1{, y: 2}}"#, "y", "x")];
    for (text, letter, other) in cases {
        assert_eq!(repaired(text).replace(letter, other), repaired(&text.replace(letter, other)));
    }
}

#[test]
fn too_much_depth_ends_only_the_reading_that_has_it() {
    let shallow = Options::new().max_depth(3);
    let mended = shallow.repair(r#"[{"a": [1, "b": 2}, {"a": [3, "b": 4}]"#).unwrap();
    assert_eq!(mended.json(), r#"[{"a": [1], "b": 2}, {"a": [3], "b": 4}]"#);
    let deep = format!("[1 2, {}1{}]", "[".repeat(2000), "]".repeat(2000));
    assert_eq!(jmend::repair(&deep).unwrap_err().kind(), ErrorKind::TooDeep);
}

#[test]
fn the_promises_hold_at_the_seams_of_small_windows() {
    let (mut rng, words) = (Rng::with_seed(3), Words::own());
    for _ in 0..4000 {
        let texts = [0, 1].map(|_| damage::mixed_case(&mut rng, &words).text);
        promises::check_small(texts.join(["", "\n", ", "][rng.usize(..3)]).as_bytes());
    }
}

#[test]
fn the_trace_names_what_each_reading_was_charged() {
    static TOLD: Mutex<String> = Mutex::new(String::new());
    static TRACED: Tuning =
        Tuning { trace: Some(|trace| TOLD.lock().unwrap().push_str(trace)), ..Tuning::DEFAULT };
    jmend::__private::tuned(Options::new(), &TRACED).repair("[1 2]").unwrap();
    let told = TOLD.lock().unwrap();
    let (winner, runner_up) = told.split_once("runner-up").unwrap();
    assert!(winner.starts_with("fault at byte 2: Cheapest"), "{told}");
    assert!(winner.contains("2..2 MissingComma First") && winner.contains("CommaWithinLine"));
    assert!(runner_up.contains(" First "), "{told}");
}
