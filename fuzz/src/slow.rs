//! Repeats a piece between a head and a tail, and fails if the work grows faster than the text.
//!
//! The clock only raises a suspicion. Valgrind then counts the instructions, which no other load
//! changes, in a run of this program with `FUZZ_SIZE` set. Such a run does one size and no more.

use std::env;
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use jmend::score::Scorer;
use jmend::{Checks, Live, Options, Schema, Source};
use serde_json::json;

use crate::seeds::{Seeds, joined};
use crate::{give_up, parts};

const LONGEST_PIECE: usize = 48;
/// The smallest size is well past the longest look around, up to which work may grow faster.
const TIMED: [usize; 2] = [8 << 10, 64 << 10];
const MOST_TIME_GROWTH: u32 = 16;
/// Two sizes can take different paths, which are both linear. So the work must grow twice in a row.
/// Below these the search is still within its allowance, and above them limits hide the growth.
const COUNTED: [usize; 3] = [32 << 10, 64 << 10, 128 << 10];
/// For twice the size, where quadratic work grows 4 times.
const MOST_WORK_GROWTH: f64 = 2.7;
/// Less than this says nothing.
const LEAST_TIME: Duration = Duration::from_millis(2);

type Door = fn(&str);

const DOORS: [(&str, Door); 7] = [
    ("repair", |text| drop(jmend::repair(text).map(|outcome| outcome.report()))),
    ("all", |text| drop(Options::new().gate_all(text))),
    ("live", live),
    ("proxy", proxy),
    ("schema", |text| drop(WITH_SCHEMA.repair(text).map(|outcome| outcome.report()))),
    ("source", source),
    ("key", |text| drop(Scorer::new().score(text, &[("run", r#"{"id": 1, "value": {"a": 5}}"#)]))),
];

static WITH_SCHEMA: LazyLock<Options> = LazyLock::new(|| {
    let row =
        json!({"required": ["a"], "properties": {"a": {"type": "integer"}, "b": {"enum": ["x"]}}});
    let schema =
        json!({"type": "array", "uniqueItems": true, "items": {"anyOf": [row, {"$ref": "#"}]}});
    Options::new().schema(Schema::new(&schema.to_string()).unwrap())
});

fn live(text: &str) {
    let mut live = Live::new(Options::new());
    let fed = text.as_bytes().chunks(16).try_for_each(|chunk| live.feed(chunk, |_| {}));
    drop(fed.and_then(|()| live.finish(|_| {})));
}

fn proxy(text: &str) {
    jmend_testkit::relayed::through_chat(text, &json!([{"name": "f", "parameters": {}}]), 64);
}

fn source(text: &str) {
    let checks = Checks::new("[[check]]\npath = '/total'\nnear = ['total']", None).unwrap();
    let options = Options::new().source(Source::new(text)).checks(checks);
    drop(
        options.gate(r#"{"total": 5, "on": "2026-03-04", "code": "A-1", "phone": "+14155550134"}"#),
    );
}

/// An input is a door's name, the head, the piece, the tail, and a second piece that follows it.
fn run(input: &[u8], size: usize) -> Duration {
    let [door, head, piece, tail, later_piece] = parts(input);
    let (_, door) = DOORS.iter().find(|(name, _)| name.as_bytes() == door).unwrap_or(&DOORS[0]);
    let repeated = |piece: &[u8]| {
        let piece = &piece[..piece.len().min(LONGEST_PIECE)];
        piece.repeat(size.checked_div(piece.len()).unwrap_or(0))
    };
    let text = [head, &repeated(piece), tail, &repeated(later_piece)].concat();
    let (text, start) = (String::from_utf8_lossy(&text), Instant::now());
    door(&text);
    start.elapsed()
}

fn seems_slow(input: &[u8]) -> bool {
    let (mut small, mut large) = (Duration::MAX, Duration::MAX);
    (0..4).all(|_| {
        small = small.min(run(input, TIMED[0]));
        large = large.min(run(input, TIMED[1]));
        large > LEAST_TIME && large > small * MOST_TIME_GROWTH
    })
}

fn instructions(input: &[u8], size: usize) -> f64 {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let counted = Command::new("valgrind")
        .args(["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"])
        .args([&env::current_exe().unwrap(), file.path()])
        .env("FUZZ_SIZE", size.to_string())
        .env_remove("FUZZ_FOLDER")
        .output();
    let counted = counted.unwrap_or_else(|error| give_up(&format!("valgrind: {error}")));
    let said = String::from_utf8_lossy(&counted.stderr);
    let count = said.lines().find_map(|line| line.split_once("refs:"));
    let count = count.and_then(|(_, count)| count.trim().replace(',', "").parse().ok());
    count.unwrap_or_else(|| panic!("valgrind gave no count: {said}"))
}

pub fn check(input: &[u8]) {
    if let Ok(size) = env::var("FUZZ_SIZE") {
        run(input, size.parse().expect("a size"));
        return;
    }
    // A saved failure must not depend on the clock to show again.
    let is_replay = env::var_os("FUZZ_FOLDER").is_none();
    if is_replay || seems_slow(input) {
        let start = instructions(input, 0);
        let [small, middle, large] = COUNTED.map(|size| instructions(input, size) - start);
        let (first, second) = (middle / small, large / middle);
        assert!(
            first.min(second) <= MOST_WORK_GROWTH,
            "twice the text takes {first:.1} and then {second:.1} times the work: {:?}",
            String::from_utf8_lossy(input)
        );
    }
}

pub fn seeds() -> Seeds {
    #[rustfmt::skip]
    const SHAPES: [[&str; 4]; 14] = [
        ["{\"a\": 1}\n", "The assistant can help. ", "", ""],
        ["", "{", "", ""],
        ["", "Use ```json {\"a\":1}``` here.\n", "", ""],
        ["", "see {\"a\":\"x\"} x\n", "```json\n{\"a\":\"", "\\n"],
        ["", "total  ", "\n", "5  6\n"],
        ["[", "{\"a\": \"1\", \"b\": 'X'}, ", "]", ""],
        ["[", "1 ", "]", ""],
        ["{\"a\": \"", "say \"hi\" and ", "\"}", ""],
        ["<think>", "so <b> [1] ", "</think>", " "],
        ["", "<tool_call>{\"name\": \"f\"}</tool_call>\n", "", ""],
        ["<function=f>", "<parameter=a>1</parameter>", "</function>", ""],
        ["[f(a=", "[1, 'b'], ", ")]", ""],
        ["Total: ", "$1,250.00 on 4 March, 2 kg (415) 555 ", "", ""],
        ["id,a\n", "1,\"5\"\n", "", ""],
    ];
    let seed = |door: &str, shape: [&str; 4]| {
        joined(&[&[door.as_bytes()][..], &shape.map(str::as_bytes)].concat())
    };
    DOORS.iter().flat_map(|(door, _)| SHAPES.map(|shape| seed(door, shape))).collect()
}
