//! The law of the doors, for those of the command.

use jmend::__private::Slice;
use jmend_testkit::doors::{self, Door, TRUSTS};
use serde_json::{Value, json};

use crate::{Folder, jmend};

fn flags((allow, deny): (&[&str], &[&str])) -> String {
    let each = |flag, rules: &[&str]| {
        String::from_iter(rules.iter().map(|rule| format!(" {flag} {rule}")))
    };
    each("--allow", allow) + &each("--deny", deny)
}

#[test]
fn lines_and_batches_give_the_verdict_of_the_gate() {
    let texts = doors::texts();
    let lines = Vec::from_iter(texts.iter().filter(|text| !text.contains('\n')));
    let rows =
        texts.iter().enumerate().map(|(id, text)| format!("{}\n", json!({"id": id, "text": text})));
    let folder = Folder::with(&[("rows", &String::from_iter(rows))]);
    folder.write("lines", &String::from_iter(lines.iter().map(|line| format!("{line}\n"))));
    for trust in TRUSTS {
        let options = doors::options(trust);
        let flags = flags(trust);
        let ran = folder.run(&format!("jmend --lines --for-execution --compact {flags} lines"));
        assert_eq!(ran.stdout.lines().count(), lines.len());
        for (text, line) in lines.iter().zip(ran.stdout.lines()) {
            let got = (!line.is_empty()).then(|| line.to_owned());
            assert!(Door::Lines.allows(text, &options, &got), "{text:?}{flags}: {line}");
        }
        let mut accepted = vec![None; texts.len()];
        for row in folder.run(&format!("jmend batch rows {flags}")).stdout.lines() {
            let (id, value) =
                row.part(r#"{"id":"#.len()..row.len() - 1).split_once(r#","value":"#).unwrap();
            accepted[id.parse::<usize>().unwrap()] = Some(value.to_owned());
        }
        for (text, got) in texts.iter().zip(&accepted) {
            assert!(Door::Plain.allows(text, &options, got), "{text:?}{flags}: {got:?}");
        }
    }
}

#[test]
fn all_and_from_give_the_verdict_of_the_gate() {
    let rival = "Here:\n```json\n{\"amount\": 500}\n```\nOr `{\"amount\": 50}`.\n".to_owned();
    let sample = doors::texts().into_iter().step_by(23).chain([rival]);
    for (text, trust) in sample.flat_map(|text| [0, 1].map(|at| (text.clone(), TRUSTS[at]))) {
        let body = json!({"choices": [{"message": {"content": text}, "finish_reason": "stop"}]});
        for (door, own, input) in
            [(Door::All, "--all", text.clone()), (Door::Plain, "--from auto", body.to_string())]
        {
            let ran = jmend(&format!("--for-execution --compact {own}{}", flags(trust)), input);
            let got = (ran.code == 0).then(|| ran.stdout.trim_end().to_owned());
            assert!(door.allows(&text, &doors::options(trust), &got), "{text:?} {own}: {got:?}");
        }
    }
}

#[test]
fn a_lone_call_beside_prose_is_the_value() {
    let call = json!({"function": {"name": "f", "arguments": "{\"n\": 1}"}});
    let message = json!({"content": "Here it is.", "tool_calls": [call]});
    let body =
        json!({"choices": [{"message": message, "finish_reason": "tool_calls"}]}).to_string();
    assert_eq!(jmend("--from auto --for-execution", &*body).result(), (0, r#"{"n": 1}"#));
    let events: Vec<Value> = jmend("--from auto --events", body).outcomes();
    assert_eq!(events[1], json!({"event": "set", "path": "/n", "value": 1}));
}
