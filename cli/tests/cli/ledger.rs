//! The ledger: resuming, its report, and files that cannot serve as one.

use std::collections::HashMap;
use std::time::Duration;

use rusqlite::Connection;
use serde_json::json;

use crate::Folder;
use crate::batch::rows;

/// Notes each row that it is asked about, fails for some, and never gives the same reply twice.
const MODEL: &str = r#"n=$(grep -o "'n': [0-9]*" | cut -c6-); echo "$n" >> asked
case $n in *2) exit 1;; *5) echo "{'n': $n";; *) echo "{'n': $n, 'pid': $$}";; esac"#;
const BATCH: &str = "exec jmend batch in -q -o out --dead-letter dead --ledger runs.db --retry-with 'sh model' --retry-jobs 2";

fn report(folder: &Folder) -> serde_json::Value {
    folder.run("jmend ledger runs.db --json").outcomes().remove(0)
}

#[test]
fn a_batch_that_is_killed_at_random_loses_and_doubles_no_row() {
    let folder = Folder::with(&[("in", &rows(600)), ("model", MODEL)]);
    let mut rng = fastrand::Rng::with_seed(6);
    let asked = || folder.read("asked").lines().count();
    let mut kills = 0;
    while asked() < 150 {
        let mut child = folder.shell(BATCH).spawn().unwrap();
        let target = asked() + rng.usize(..20);
        while asked() < target && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_micros(200));
        }
        std::thread::sleep(Duration::from_micros(rng.u64(..4000)));
        child.kill().unwrap();
        kills += usize::from(child.wait().unwrap().code().is_none());
    }
    assert!(kills >= 3 && folder.run(BATCH).code == 1);

    let output = folder.rows("out");
    let dead = folder.rows("dead");
    // Every third row is cut off, and the model mends none whose id ends in 2 or 5.
    let is_dead = |id: &u64| id.is_multiple_of(3) && [2, 5].contains(&(id % 10));
    let id = |row: &serde_json::Value| row["id"].as_u64().unwrap();
    assert!(output.iter().map(id).eq((0..600).filter(|id| !is_dead(id))));
    assert!(dead.iter().map(id).eq((0..600).filter(is_dead)));
    assert!(output.iter().all(|row| row["value"]["n"] == row["id"]));
    // Only the commands that a kill interrupted may run again.
    assert!(asked() <= 200 + 2 * kills, "{} after {kills} kills", asked());
    let runs = &report(&folder)["runs"];
    assert_eq!(
        (&runs[0]["rows"], &runs[0]["saved"], &runs[1]),
        (&json!(600), &json!(160), &json!(null))
    );
}

#[test]
fn a_reply_is_reused_only_for_the_same_row_and_settings() {
    let folder = Folder::with(&[("in", &rows(13)), ("model", MODEL), ("schema", "{}")]);
    let asked_by = |flags: &str| {
        folder.write("asked", "");
        folder.run(&format!("{BATCH} --schema schema {flags}"));
        let mut asked: Vec<u32> =
            folder.read("asked").lines().map(|line| line.parse().unwrap()).collect();
        asked.sort();
        asked
    };
    assert_eq!(asked_by(""), [0, 3, 6, 9, 12]);
    let first = (folder.read("out"), folder.read("dead"));
    assert_eq!(asked_by(""), [12], "only the command that failed runs again");
    assert_eq!((folder.read("out"), folder.read("dead")), first);

    folder.write("in", &rows(13).replace("'n': 3", "'n': 33"));
    assert_eq!(asked_by(""), [12, 33]);
    assert_eq!(asked_by("--allow ellipsis").len(), 5);
    folder.write("schema", r#"{"required": ["pid"]}"#);
    assert_eq!(asked_by("").len(), 13);
}

#[test]
fn the_report_shows_failures_and_shifts() {
    let folder =
        Folder::with(&[("schema", r#"{"properties": {"tags": {"items": {"enum": ["a", "b"]}}}}"#)]);
    for tags in ["aaab", "abbbbbxy"] {
        let row = |(id, tag)| {
            format!("{}\n", json!({"id": id, "text": json!({"tags": [tag], "n": id}).to_string()}))
        };
        folder.write("in", &tags.chars().enumerate().map(row).collect::<String>());
        folder.run("jmend batch in --schema schema --ledger runs.db");
    }
    let report = report(&folder);
    assert_eq!(report["runs"][1]["rate_changes"]["review"], 0.25);
    let failure = &report["failures"][0];
    assert_eq!(
        (&failure["code"], &failure["path"], &failure["rows"]),
        (&json!("F010"), &json!("/tags/*"), &json!(2))
    );
    assert_eq!(failure["example"]["id"], 6);
    let shifts: HashMap<_, _> = report["shifts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|shift| (shift["path"].as_str().unwrap(), &shift["values"][0]))
        .collect();
    assert_eq!(
        shifts,
        HashMap::from([("/tags/*", &json!({"value": "a", "before": 0.75, "after": 1.0 / 6.0}))])
    );
    assert!(folder.run("jmend ledger runs.db").stdout.contains("75.0% (-25.0)"));
}

/// A ledger as the first release wrote it. It must open in every later one.
#[test]
fn format_1_opens_whole() {
    let folder = Folder::with(&[("in", &rows(1))]);
    Connection::open(folder.0.path().join("runs.db"))
        .unwrap()
        .execute_batch(include_str!("ledger-1.sql"))
        .unwrap();
    assert_eq!(folder.run("jmend batch in --ledger runs.db").code, 1);
    let report = report(&folder);
    assert_eq!((&report["runs"][0]["rows"], &report["runs"][1]["saved"]), (&json!(5), &json!(1)));
    assert_eq!(report["runs"][0]["fields"]["/speed"], json!({"\"express\"": 2, "\"standard\"": 2}));
    assert!(report["failures"].as_array().unwrap().iter().any(|failure| failure["code"] == "F020"));
}

#[test]
fn an_unusable_ledger_is_named_and_left_as_it_was() {
    let folder = Folder::with(&[
        ("in", &rows(3)),
        ("text", "my notes, which are long enough"),
        ("byte", "x"),
    ]);
    let open = |name: &str| Connection::open(folder.0.path().join(name)).unwrap();
    open("other").execute_batch("CREATE TABLE mine (a)").unwrap();
    folder.run("jmend batch in --ledger newer; jmend batch in --ledger locked");
    open("newer").execute_batch("PRAGMA user_version = 2").unwrap();
    let lock = open("locked");
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    for (name, says) in [
        ("text", "not a jmend"),
        ("byte", "not a jmend"),
        ("other", "not a jmend"),
        ("newer", "newer jmend"),
        ("locked", "locked"),
    ] {
        let sum = || folder.run(&format!("cksum {name}")).stdout;
        let before = sum();
        folder.run(&format!("jmend batch in --ledger {name}")).assert_fails(2, says);
        assert_eq!(sum(), before, "{name}");
    }
    assert_eq!(folder.run("jmend ledger absent").code, 2);
    assert_eq!(folder.run("test -e absent").code, 1);
}

#[test]
fn a_ledger_that_cannot_grow_keeps_what_it_has() {
    let folder = Folder::with(&[("small", &rows(3)), ("large", &rows(20_000))]);
    folder.run("jmend batch small --ledger runs.db");
    let ran = folder.run(
        "trap '' XFSZ; ulimit -f 400; jmend batch large --ledger runs.db --dead-letter /dev/null",
    );
    assert!(ran.code == 2 && ran.stderr.contains("full"), "{}", ran.stderr);
    assert_eq!(report(&folder)["runs"][0]["rows"], 3);
    assert_eq!(folder.run("jmend batch large --ledger runs.db --dead-letter /dev/null").code, 1);
}
