"""What the real clients get through `jmend serve`, in each protocol, whole and streamed."""

import json
from dataclasses import replace

import pytest
from proxied import ERRORS, KEY, LIMIT, SCHEMA, TASK, ask, proxying, status_of
from replies import SIGNATURE
from scripted import PROTOCOLS, STREAM, Raw, Say, as_lines, serving

GOOD, SLOPPY = ("remove", '{"path": "build/cache"}'), ("remove", "{'path': 'build/cache'}")
CUT, CLOSED = ("remove", '{"path": "build/ca'), ("remove", '{"path": "build/ca"}')
RUNS = [("remove", {"path": "build/cache"})]
TWO = Say(calls=[GOOD, ("remove", '{"path": "a", "dry_run": 7}')], thinks=False)
WRITTEN = '<tool_call>\n{"name": "remove", "arguments": {"path": "build/cache"}}\n</tool_call>'
CUTS = {
    "unclosed": Say(calls=[CUT]),
    "at the limit": Say(calls=[CUT], is_cut=True),
    "closed by the server": Say(calls=[CLOSED], is_cut=True),
    "closed at the limit, with a normal end": Say(calls=[CLOSED], tokens=LIMIT),
    "with no end signal": Say(calls=[CLOSED], stops="early"),
}
# These have no ids, and hold arguments only as objects.
OF_OBJECTS = ["ollama", "gemini"]
FORMS = [(protocol, streams) for protocol in PROTOCOLS + OF_OBJECTS for streams in (False, True)]
ONCE, AS_ERROR = ("--retries", "0"), ("--on-refusal", "error")


@pytest.fixture(params=FORMS, ids=str)
def through(request):
    """Gives what the client got, or its error. The `server` and the `log` are then attributes."""

    def run(script, *flags, **asked):
        with serving(*script) as run.server, proxying(run.server.url, *flags) as proxy:
            try:
                result = ask(run.protocol, proxy.url, run.streams, **asked)
            except ERRORS as error:
                result = error
        run.log = proxy.log
        assert KEY not in run.log and TASK not in run.log
        return result

    run.protocol, run.streams = request.param
    return run


def test_a_good_call_arrives_as_it_does_with_no_proxy(through):
    script = [Say("On it.", [GOOD, ("remove", '{"path": "b"}')])]
    with serving(*script) as server:
        direct = ask(through.protocol, server.url, through.streams)
    assert through(script, "--in-text") == direct and len(direct.calls) == 2
    assert through.server.received[0][2] == server.received[0][2]
    assert through.protocol == "ollama" or KEY in str(through.server.received[0][1])
    assert through.log == ""


def test_a_repaired_call_runs_at_the_first_try(through):
    got = through([Say(calls=[("Remove", "{'path': 'build/cache'}")])])
    assert (got.calls, got.end) == (RUNS, "normal")
    assert got.ids == [None if through.protocol in OF_OBJECTS else "call_1_0"]
    assert through.log.count("\n") == 1 and "R106 tool-spelling" in through.log


# A whole response has no end signal, and Anthropic's holds only objects.
FORMS_OF_CUTS = [
    (form, kind)
    for form in FORMS
    for kind in CUTS
    if (form[1] or "signal" not in kind)
    and not (kind == "unclosed" and (form == ("anthropic", False) or form[0] in OF_OBJECTS))
]


@pytest.mark.parametrize(("through", "kind"), FORMS_OF_CUTS, indirect=["through"], ids=str)
def test_no_cut_call_arrives(through, kind):
    got = through([CUTS[kind]], *ONCE)
    ((name, arguments),) = got.calls
    assert (name, got.end) == ("jmend_refused_cut_off_write_less", "normal")
    assert arguments["tool"] == "remove" and "run" in arguments["feedback"]
    got = through([CUTS[kind]], *ONCE, *AS_ERROR)
    assert (got.calls, got.end) == ([], "cut")
    assert through([replace(CUTS[kind], thinks=False), Say(calls=[GOOD])]).calls == RUNS


@pytest.mark.parametrize("mode", ["stand-in", "error"])
def test_a_broken_connection_is_an_error(through, mode):
    error = through([Say("On it.", [CLOSED], stops="broken")] * 2, "--on-refusal", mode)
    assert isinstance(error, ERRORS) and "broke the connection" in str(error)


def test_a_retry_takes_the_place_of_an_attempt_that_said_nothing(through):
    got = through([TWO, Say("Again.", [GOOD], tokens=9)])
    assert (got.text, got.calls, got.end) == ("Again.", RUNS, "normal")
    assert 9 in got.whole["usage"].values() and "_1" not in json.dumps(got.whole)
    beside, feedback = through.server.answers
    assert "another call" in beside and "At /dry_run" in feedback
    assert through.log.splitlines() == [
        (
            'jmend: request 1: refused a call to "remove": F010 schema at /dry_run; asked again; '
            "if that is as meant, give --allow schema@remove/dry_run"
        ),
        "jmend: request 1: discarded 1 input and 5 output tokens",
    ]


@pytest.mark.parametrize("first", [{"text": "I will."}, {"thinks": True}], ids=str)
def test_two_attempts_never_share_a_message(through, first):
    got = through([replace(TWO, **first), Say("Sorry.", [GOOD])])
    is_silent = (through.protocol, first) == ("openai-chat", {"thinks": True})
    if through.streams and not is_silent:
        assert (got.text, len(through.server.requests)) == (first.get("text", ""), 1)
        assert [name for name, _ in got.calls] == ["jmend_refused_arguments_do_not_fit_at_dry_run"]
        assert got.ids == [None if through.protocol in OF_OBJECTS else "call_1_0"]
    else:
        assert (got.text, got.calls) == ("Sorry.", RUNS)


UNPARSED = 'error parsing tool call: raw=\'{"path": "hunter2\', err=unexpected end of JSON input'


def test_a_failure_of_the_servers_parser_is_a_refused_call(through):
    error = UNPARSED if through.protocol == "ollama" else {"message": UNPARSED}
    failures = [Raw([json.dumps({"error": error}).encode()], 500)]
    if through.protocol == "gemini":
        failures = [Say(reason="MALFORMED_FUNCTION_CALL")]
    elif (through.protocol, through.streams) == ("ollama", True):
        lines, headers = as_lines([{"error": error}])
        failures.append(Raw(lines, headers=headers))
    for failure in failures:
        assert through([failure, Say(calls=[GOOD])]).calls == RUNS
        assert "could not read your call" in json.dumps(through.server.requests[-1])
        assert "asked again" in through.log and "hunter2" not in through.log
        got = through([failure], *ONCE)
        assert got.end == "normal" and got.calls[0][0].startswith("jmend_refused")
    assert status_of(through([Raw([b'{"error": {"message": "Out of memory."}}'], 500)])) == 500


def test_a_failed_retry_leaves_the_first_refusal(through):
    got = through([TWO, Raw([b"{}"], 500)])
    assert [name for name, _ in got.calls] == ["jmend_refused_arguments_do_not_fit_at_dry_run"]


def test_one_bad_call_stops_both(through):
    got = through([TWO, replace(TWO, thinks=True)])
    ((name, arguments),) = got.calls
    assert name.startswith("jmend_refused") and "At /dry_run" in arguments["feedback"]
    assert got.end == "normal" and len(through.server.requests) == 2
    assert through.protocol in ("openai-chat", "ollama") or SIGNATURE in json.dumps(got.whole)
    error = through([TWO], *ONCE, *AS_ERROR)
    assert isinstance(error, ERRORS) and "At /dry_run" in str(error)
    assert through.streams or status_of(error) == 400


def stand_in(protocol, id):
    name = "jmend_refused_cut_off_write_less"
    if protocol == "openai-responses":
        call = {"type": "function_call", "call_id": id, "name": name, "arguments": "{}"}
        return [call, {"type": "function_call_output", "call_id": id, "output": "Unknown tool."}]
    if protocol == "openai-chat":
        call = {"id": id, "type": "function", "function": {"name": name, "arguments": "{}"}}
        return [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": id, "content": "No."},
        ]
    if protocol == "ollama":
        call = {"function": {"name": name, "arguments": {"tool": "remove"}}}
        return [
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_name": name, "content": "No."},
        ]
    if protocol == "gemini":
        call = {"functionCall": {"name": name, "args": {}}, "thoughtSignature": SIGNATURE}
        result = {"functionResponse": {"name": name, "response": {"error": "No."}}}
        return [{"role": "model", "parts": [call]}, {"role": "user", "parts": [result]}]
    thought = {"type": "thinking", "thinking": "Let me think.", "signature": SIGNATURE}
    call = {"type": "tool_use", "id": id, "name": name, "input": {}}
    result = {"type": "tool_result", "tool_use_id": id, "content": "No."}
    return [
        {"role": "assistant", "content": [thought, call]},
        {"role": "user", "content": [result]},
    ]


def test_a_fourth_stand_in_is_an_error(through):
    history = [item for id in "abc" for item in stand_in(through.protocol, id)]
    script = [CUTS["at the limit"]]
    assert through(script, *ONCE, history=history[2:]).calls[0][0].startswith("jmend_refused")
    assert "cut off" in str(through(script, *ONCE, history=history))


def test_a_call_in_the_text_becomes_a_call(through):
    got = through([Say(f"On it.\n{WRITTEN}\n")], "--in-text")
    assert (got.text.strip(), got.calls, got.end) == ("On it.", RUNS, "normal")
    assert through.protocol in OF_OBJECTS or all(got.ids)
    assert through.log == 'jmend: request 1: lifted a call to "remove" from the text\n'
    got = through([Say(WRITTEN)], "--in-text")
    assert (got.text, got.calls) == ("", RUNS) and '"text": ""' not in json.dumps(got.whole)
    got = through([Say(WRITTEN[:-20], is_cut=True)], "--in-text", *ONCE)
    assert (got.text, got.calls[0][0]) == ("", "jmend_refused_cut_off_write_less")
    assert through([Say(WRITTEN)]).text == WRITTEN and "--in-text would" in through.log
    assert through([Say(WRITTEN)], "--in-text", "--observe").text == WRITTEN
    assert 'would lift a call to "remove"' in through.log


def test_only_a_plain_name_that_is_not_listed_goes_to_the_client(through):
    assert through([Say(calls=[("Task", "{}")])]).calls == [("Task", {})]
    assert 'passed a call to "Task": F044 unknown-tool' in through.log
    for name, *flags in [("remvoe",), ("tidy<|channel|>x",), ("Task", "--deny", "unknown-tool")]:
        got = through([Say(calls=[(name, "{}")])], *ONCE, *flags)
        assert got.calls[0][0] == "jmend_refused_unknown_tool", name


def test_a_call_that_an_answer_only_quotes_stays_text(through):
    call = json.dumps({"name": "remove", "arguments": {"path": "build/cache"}})
    text = f"The log shows that the client sent this:\n\n```json\n{call}\n```"
    got = through([Say(text)], "--in-text")
    assert (got.text, got.calls, got.end) == (text, [], "normal")
    assert "--allow preamble" in through.log and len(through.server.requests) == 1
    assert through([Say(text)], "--in-text", "--allow", "preamble").calls == RUNS


def test_json_mode_gets_only_what_passes(through):
    asked = {"tools": {}, "schema": SCHEMA}
    got = through([Say("Here:\n```json\n{'path': 'a',}\n```")], **asked)
    assert (json.loads(got.text), got.end) == ({"path": "a"}, "normal")
    assert (
        through([Say('{"path": 3}', thinks=False), Say('{"path":  "a"}')], **asked).text
        == '{"path":  "a"}'
    )
    assert "At /path" in json.dumps(through.server.requests[1])
    got = through([Say('{"path": "bui', is_cut=True)], *ONCE, **asked)
    assert (got.text, got.calls, got.end) == ("", [], "cut")
    assert "At /path" in str(through([Say('{"path": 3}')], *ONCE, **asked))


def test_what_a_looser_validator_takes_goes_on_as_written(through):
    loose = {"path": "a", "dry_run": None, "since": "last week", "reason": "tidy"}
    assert through([Say(calls=[("remove", json.dumps(loose))])]).calls == [("remove", loose)]
    assert "passed" in through.log and "F018 loose-fit" in through.log
    for wrong in [{"path": None}, {"path": "a", "dry_rn": True}]:
        got = through([Say(calls=[("remove", json.dumps(wrong))])], *ONCE)
        assert got.calls[0][0].startswith("jmend_refused"), wrong


def test_a_call_is_gated_with_no_tools_and_with_a_broken_schema(through):
    for tools in [{}, {"remove": {"type": "object", "properties": {"path": {"pattern": "("}}}}]:
        assert through([Say("Yes.", [SLOPPY])], tools=tools).calls == RUNS
        got = through([CUTS["at the limit"]], *ONCE, tools=tools)
        assert got.calls[0][0].startswith("jmend_refused")
    # Ollama's client does not send a pattern.
    assert through.log.count("gating without a schema") == (through.protocol != "ollama")


def test_a_plain_answer_is_never_asked_for_again(through):
    got = through([Say("One, two, th", is_cut=True)], "--in-text")
    assert (got.text, got.end, through.log) == ("One, two, th", "cut", "")


def test_an_error_of_the_upstream_passes_through(through):
    headers = (("Content-Type", "application/json"), ("Retry-After", "7"))
    error = through([Raw([b'{"error": {"message": "Slow down."}}'], 429, headers)])
    assert status_of(error) == 429 and "Slow down." in str(error)
    assert through.protocol == "ollama" or error.response.headers["retry-after"] == "7"


def test_an_upstream_in_no_known_format_is_an_error_that_says_so(through):
    for raw in [
        Raw([b"<html>Hello</html>"]),
        Raw([b'{"a": 1}']),
        Raw([b"<p>\n\n"], headers=STREAM),
    ]:
        error = through([raw])
        assert status_of(error) == 502 and "no known format" in str(error)


def test_observing_changes_nothing(through):
    script = [Say("On it.", [GOOD, CLOSED], is_cut=True)]
    with serving(*script) as server:
        direct = ask(through.protocol, server.url, through.streams)
    assert through(script, "--observe") == direct
    assert through.log.count("F040 abnormal-end; only observed") == 2


def recorded(path):
    body = path.read_bytes()
    if path.parent.name == "ollama" and path.suffix == ".jsonl":
        return Raw([body], headers=as_lines([])[1])
    if path.suffix == ".jsonl" or path.name.startswith("array"):
        lines = [line for line in body.splitlines() if line.strip()]
        events = json.loads(body) if path.suffix == ".json" else [*map(json.loads, lines)]
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        body = "".join(
            f"{name}data: {json.dumps(event)}\n\n"
            for name, event in zip(names, events, strict=True)
        ).encode()
    return Raw([body + b"\n\n"], headers=STREAM) if is_streamed(path) else Raw([body])


def is_streamed(path):
    return path.suffix != ".json" or path.name.startswith("array")


def found(whole, keys):
    members = (
        whole.items()
        if isinstance(whole, dict)
        else enumerate(whole)
        if isinstance(whole, list)
        else ()
    )
    return [
        each
        for key, inner in members
        for each in ([inner] if key in keys and inner else found(inner, keys))
    ]


@pytest.mark.parametrize("protocol", PROTOCOLS + OF_OBJECTS)
@pytest.mark.filterwarnings("ignore:Pydantic serializer")
@pytest.mark.parametrize("has_tools", [False, True])
def test_each_recording_gives_what_it_gives_with_no_proxy(corpora, protocol, has_tools):
    kept = [
        "thinking",
        "signature",
        "encrypted_content",
        "reasoning",
        "reasoning_content",
        "summary",
        "refusal",
        "usage",
    ]
    paths = sorted((corpora / "recordings" / protocol).glob("*.expect.json"))
    with serving() as server, proxying(server.url, *ONCE, "--in-text") as proxy:
        for expect in paths:
            (path,) = {*expect.parent.glob(expect.name.replace("expect.json", "*"))} - {expect}
            expected, results = json.loads(expect.read_text()), []
            tools = {
                call["name"]: {} for call in [{"name": "other"}, *expected["calls"]] if has_tools
            }
            for url in (server.url, proxy.url):
                server.script, server.received = [recorded(path)], []
                try:
                    results.append(ask(protocol, url, is_streamed(path), tools))
                except Exception as error:  # noqa: BLE001 (both ways must fail alike)
                    results.append(error)
            direct, got = results
            if isinstance(got, Exception):
                assert expected["end"] == "error" or not expected["calls"], (path.name, got)
                assert type(got) is type(direct) and "jmend" not in str(got), path.name
                continue
            calls = [call for call in got.calls if not call[0].startswith("jmend_refused")]
            passing = expected["calls"] if expected["end"] == "complete" else []
            assert calls == [
                (call["name"], call["arguments"])
                for call in passing
                if call["id"] or protocol in OF_OBJECTS
            ], path.name
            assert got.text == expected["text"] or isinstance(got.text, list), path.name
            # The SDK's helper cannot read every server, but then it can through the proxy.
            if not isinstance(direct, Exception):
                assert found(got.whole, kept) == found(direct.whole, kept), path.name
    assert len(paths) >= 6
