//! A string is judged by where it came from and what it is for.

use jmend::{Options, Schema, Tools};
use serde_json::{Value, json};

const MARKER: &str = "// ... existing code ...";

/// The rules that a call to `edit` is refused for.
fn objections(request: &Value, arguments: &Value) -> Vec<&'static str> {
    let mut request = request.clone();
    if request["tools"].is_null() {
        request["tools"] = json!([{"name": "edit", "input_schema": {"type": "object"}}]);
    }
    let refusal =
        Tools::new(&request.to_string()).unwrap().gate("edit", &arguments.to_string()).err();
    let objections = refusal.iter().flat_map(|refusal| &refusal.report().unwrap().objections);
    objections.map(|objection| objection.rule.name()).collect()
}

fn passes(request: &Value, arguments: &Value) -> bool {
    objections(request, arguments).is_empty()
}

fn after_result(text: &str) -> Value {
    json!({"messages": [{"role": "tool", "tool_call_id": "a", "content": text}]})
}

fn after_prompt(role: &str, text: &str) -> Value {
    json!({"messages": [{"role": role, "content": text}]})
}

#[test]
fn the_shape_of_a_call_says_what_a_marker_is_for() {
    let lazy = format!("a()\n{MARKER}\nb()\n");
    let sketch = format!("Like so:\n```js\n{lazy}```\n");
    for (arguments, rule) in [
        (json!({"path": "a.js", "old_string": lazy, "new_string": "a()"}), None),
        (json!({"path": "a.js", "old_string": "a()", "new_string": lazy}), Some("omitted-code")),
        // An editor that matches loosely would lose the code between the two calls.
        (json!({"old": lazy, "new": lazy.replace('b', "c")}), Some("omitted-code")),
        (json!({"title": "x", "old_summary": "It began [truncated]"}), Some("truncation-marker")),
        (json!({"patch": format!("@@\n-{MARKER}\n+a()\n")}), None),
        (json!({"patch": format!("@@\n-a()\n+  {MARKER}\n")}), Some("omitted-code")),
        (json!({"body": "a();\n-- ... existing tables ...\n"}), Some("omitted-code")),
        (json!({"diff": format!("<<<<<<< SEARCH\n{lazy}=======\nc()\n>>>>>>> REPLACE")}), None),
        (
            json!({"diff": format!("<<<<<<< SEARCH\nc()\n=======\n{lazy}>>>>>>> REPLACE")}),
            Some("omitted-code"),
        ),
        (json!({"path": "README.md", "content": sketch}), None),
        (json!({"path": "a.js", "content": sketch}), Some("omitted-code")),
        (json!({"path": "a.js", "edits": [{"new": sketch}]}), Some("omitted-code")),
        (json!({"content": format!("```js\n{lazy}```")}), Some("omitted-code")),
        (
            json!({"path": "a.md", "content": format!("{sketch}<!-- ... the rest ... -->\n")}),
            Some("omitted-code"),
        ),
        (json!({"content": "venv\nconfig.json"}), None),
        (json!({"path": "venv\nconfig.json"}), Some("path-escape")),
        (json!({"content": "see src\types.ts"}), Some("path-escape")),
        (json!({"content": "a = 1\n# ... muut kentät ennallaan ...\n"}), Some("omitted-code")),
        (
            json!({"content": "# The list shrinks...\nif a:\n  # ...so close the gap...\n  b()\n"}),
            None,
        ),
        (json!({"content": "a()\n// rest of the file is unchanged.\n"}), Some("omitted-code")),
        (json!({"content": "# Done.\n# rest of the file is unchanged.\n"}), Some("omitted-code")),
        (
            json!({"content": "// Only this moves, and the\n// rest of the file is unchanged.\n"}),
            None,
        ),
        (json!({"content": "# == A ==\n# rest of the file is unchanged.\n"}), Some("omitted-code")),
        (
            json!({"content": "--- log\n--- output truncated, 340 lines omitted.\nb\n"}),
            Some("omitted-code"),
        ),
        (json!({"content": "a\n--- 340 lines omitted ---\nb\n"}), Some("omitted-code")),
        (json!({"content": "a\n[Lines 1-50 of 200 shown]"}), Some("truncation-marker")),
        (json!({"content": "A poem.\n(lines 10-20)"}), None),
        (json!({"new": "name string // The first prompt (truncated for display)"}), None),
        (json!({"pattern": "<Button>"}), None),
        (json!({"pattern": "<pattern>"}), Some("only-placeholders")),
        (json!({"to": "<Empfänger>", "copies": 2}), Some("placeholder")),
    ] {
        assert_eq!(objections(&json!({}), &arguments), Vec::from_iter(rule), "{arguments}");
        assert_eq!(jmend::gate(&arguments.to_string()).is_ok(), rule.is_none(), "{arguments}");
    }
}

#[test]
fn a_lazy_line_does_not_hide_behind_many_innocent_ones() {
    let sketches = format!("See:\n```\n{MARKER}\n```\n").repeat(500);
    assert!(passes(&json!({}), &json!({"text": sketches})));
    assert!(!passes(&json!({}), &json!({"text": sketches + MARKER + "\nend of it"})));
}

#[test]
fn a_description_excuses_only_its_own_key() {
    let code = json!({"type": "string", "description": format!("Write {MARKER} for what stays.")});
    let schema = json!({"properties": {"code": code, "note": {"type": "string"}}});
    let request = json!({"tools": [{"name": "edit", "input_schema": schema}]});
    let lazy = "a()\n# ... the other routes ...\n";
    assert!(passes(&request, &json!({"code": lazy})) && !passes(&request, &json!({"note": lazy})));
    assert!(!passes(&request, &json!({"code": "a()\nb( [truncated]"})));
    let options = Options::new().schema(Schema::new(&schema.to_string()).unwrap());
    assert!(options.gate(&json!({"code": lazy}).to_string()).is_ok());
}

#[test]
fn a_marker_that_was_copied_with_its_neighbour_passes_in_every_format() {
    let file = format!("     1\tsetUp()\n     2\t{MARKER}\n     3\t}}\n");
    let written = json!({"content": format!("setUp()\n{MARKER}\n}}\nmore()\n")});
    let as_json = json!({"output": file}).to_string();
    for request in [
        after_result(&file),
        json!({"input": [{"type": "function_call_output", "call_id": "a", "output": as_json}]}),
        json!({"messages": [{"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": file}]}]}]}),
        json!({"contents": [{"role": "user", "parts": [{"functionResponse": {"response": {"output": file}}}]}]}),
        json!({"messages": [{"role": "user", "content": [{"toolResult": {"content": [{"text": file}]}}]}]}),
    ] {
        assert!(passes(&request, &written), "{request}");
        let elsewhere = json!({"content": format!("tearDown()\n{MARKER}\n}}\n")});
        assert!(!passes(&request, &elsewhere), "{request}");
    }
    for role in ["assistant", "system"] {
        assert!(!passes(&after_prompt(role, &file), &written), "{role}");
    }
    let options = Options::new().messages(after_result(&file)["messages"].to_string());
    assert!(options.gate(&written.to_string()).is_ok());
}

#[test]
fn no_result_excuses_a_cut_and_no_mention_excuses_a_marker() {
    for body in ["one()\n// ... 120 lines truncated ...\ntwo()\n", "one()\ntw... [truncated]"] {
        assert!(!passes(&after_result(body), &json!({"content": body})), "{body}");
        assert!(passes(
            &after_prompt("user", &format!("Save this:\n{body}")),
            &json!({"content": body})
        ));
    }
    let (note, blank) = (json!({"text": "[truncated]"}), json!({"to": "<EMAIL>", "n": 1}));
    for (prompt, arguments, is_given) in [
        ("Type [truncated] into the box.", &note, true),
        ("Never end with [truncated].", &note, false),
        ("The call was not run. It ends in [truncated].", &note, false),
        ("Set the default recipient to <EMAIL> for now.", &blank, true),
        (r#"Reply as {"to": "<EMAIL>", "n": 1}."#, &blank, false),
    ] {
        assert_eq!(passes(&after_prompt("user", prompt), arguments), is_given, "{prompt}");
    }
    let lazy = format!("one()\n{MARKER}\n");
    let echoed = after_result(&format!("The call was not run. You sent:\n{lazy}"));
    assert!(!passes(&echoed, &json!({"content": lazy})));
}

#[test]
fn feedback_that_quotes_a_marker_does_not_excuse_it() {
    let arguments = json!({"to": "<EMAIL>", "n": 1});
    let text = arguments.to_string();
    let on_value = jmend::gate(&text).unwrap_err().feedback().unwrap().to_owned();
    let call = json!({"name": "edit", "arguments": arguments}).to_string();
    let response = Options::new().in_text().read(&call).unwrap();
    let on_call = response.calls[0].report.feedback.clone().unwrap();
    for feedback in [on_value, on_call] {
        let prompt = format!("Set the default recipient to <EMAIL> for now. {feedback}");
        assert!(!passes(&after_prompt("user", &prompt), &arguments), "{feedback}");
    }
}

#[test]
fn a_value_that_fits_only_by_accident_is_refused() {
    let keys = json!({"path": {}, "dry_run": {}, "max_size": {}, "line1": {}, "title": {}});
    let refused = |more: Value, value: Value| {
        let mut schema = json!({"type": "object", "properties": keys});
        schema.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let options = Options::new().schema(Schema::new(&schema.to_string()).unwrap());
        let text = value.to_string();
        let outcome = options.repair(&text).unwrap();
        assert!(outcome.passes_checks(), "{value}");
        outcome.report().objections.first().map(|objection| objection.rule.name())
    };
    let echo =
        json!({"title": "Remove", "type": "object", "properties": {"title": {"type": "string"}}});
    for (more, value, rule) in [
        (json!({}), json!({"path": "a", "dry_runn": true}), Some("misspelt-key")),
        (json!({}), json!({"paht": "a"}), Some("misspelt-key")),
        (json!({}), json!({"path": "a", "min_size": 1, "line2": "b", "bath": 1}), None),
        (json!({}), json!({"error": "cannot read it"}), Some("no-declared-key")),
        (json!({}), json!({"invoices": [{"path": "a"}]}), Some("no-declared-key")),
        (json!({}), json!({}), None),
        (json!({"additionalProperties": true}), json!({"_raw": "{\"pa"}), Some("no-declared-key")),
        (
            json!({"additionalProperties": {"type": "string"}}),
            json!({"a[0]": "b", "paths": "c"}),
            None,
        ),
        (json!({"patternProperties": {"^x-": {}}}), json!({"x-path": "a"}), None),
        (json!({"patternProperties": {"^x-": {}}}), json!({"pathh": "a"}), Some("misspelt-key")),
        (json!({"properties": {}}), json!({"any": 1}), None),
        (
            json!({"properties": {"a": {}}, "required": ["a"]}),
            json!({"a": 1, "b}]": 2}),
            Some("damaged-key"),
        ),
        (
            json!({"properties": {"title": {}}, "required": ["title"]}),
            echo.clone(),
            Some("schema-echo"),
        ),
        (json!({}), echo, Some("schema-echo")),
    ] {
        assert_eq!(refused(more, value.clone()), rule, "{value}");
    }
}

#[test]
fn a_call_comes_out_of_its_own_envelope_and_no_other() {
    let tools =
        Tools::new(r#"[{"name": "rm", "input_schema": {"properties": {"path": {}, "name": {}}}}]"#);
    let options = Options::new().tools(tools.unwrap()).allow(jmend::Rule::UnwrapKey);
    let inner = json!({"path": "a"});
    for (wrapped, is_own) in [
        (json!({"name": "rm", "arguments": inner}), true),
        (json!({"tool": "functions.rm", "parameters": inner.to_string()}), true),
        (
            json!({"id": "1", "type": "function", "function": {"name": "rm", "arguments": inner}}),
            true,
        ),
        (json!({"name": "ls", "arguments": inner}), false),
        (json!({"name": "rm", "arguments": inner, "dry_run": true}), false),
    ] {
        let text = wrapped.to_string();
        let calls = [jmend::calls::RawCall::new("rm", &text)];
        let response = options.judge("", &calls, &jmend::calls::Ending::normal()).unwrap();
        assert_eq!(response.calls[0].arguments, is_own.then(|| inner.to_string()), "{wrapped}");
    }
}

#[test]
fn valid_json_can_hold_a_split_number_and_colours_hide_nothing() {
    for (text, passes) in [
        (r#"{"amounts": [1,200.50, 3,400.00]}"#, false),
        (r#"{"amounts": [950.00, 1,200.50]}"#, false),
        (r#"{"prices": [12,99, 7,49]}"#, false),
        (r#"{"size": [800,600], "corners": [0,0, 10,0, 10,20]}"#, true),
        (r#"{"at":[12,750.55]}"#, true),
    ] {
        let padded = format!("{}{text}", " ".repeat(2000));
        assert_eq!([text, &padded].map(|text| jmend::gate(text).is_ok()), [passes; 2], "{text}");
    }
    let lines = ["{", r#"  "n": 1,"#, r#"  "on": true"#, "}"]
        .map(|line| format!("\x1b[32m{line}\x1b[0m\n"));
    let by_token = "\x1b[1;39m{\n  \x1b[0m\x1b[34;1m\"n\"\x1b[0m\x1b[1;39m: \x1b[0m1\x1b[1;39m,\"on\":true\x1b[0m\n}\x1b[0m";
    for text in [&lines.concat(), by_token] {
        let passed = jmend::gate(text).unwrap();
        assert_eq!(passed.deserialize::<Value>().unwrap(), json!({"n": 1, "on": true}));
    }
    assert!(jmend::gate("[1\x1b[0m2]").is_err() && jmend::gate("[1, 2\x1b[1D3]").is_err());
}
