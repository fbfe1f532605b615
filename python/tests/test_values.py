"""`loads`, `repair` and `gate`."""

import json
import pickle
import sys
import threading

import jmend
import pytest

CUT = '{"run": "rm -r build/cache'


@pytest.mark.parametrize("kind", [str, bytes, bytearray, memoryview])
def test_text_may_be_str_or_bytes(kind):
    text = "Sure! {'é': [1, 2.5, None,]}"
    assert jmend.loads(text if kind is str else kind(text.encode())) == {"é": [1, 2.5, None]}


def test_values_are_those_of_the_json_module(corpora):
    files = [*corpora.glob("JSONTestSuite/test_parsing/y_*"), *corpora.glob("speed/*.json")]
    assert len(files) == 98
    for file in files:
        assert repr(jmend.loads(file.read_bytes())) == repr(json.loads(file.read_bytes())), file


def test_keys_that_share_a_place_in_the_cache_stay_apart():
    value = {f"key-{n:05}-of-many": n for n in range(20_000)} | {"": 0, "\n": 1, "k" * 99: 2}
    assert jmend.loads(json.dumps(value)) == value


def test_the_gate_refuses_a_cut_and_never_holds_the_value():
    assert jmend.loads(CUT) == jmend.repair(CUT).value == {"run": "rm -r build/cache"}
    with pytest.raises(jmend.Refused) as refusal:
        jmend.gate(CUT)
    outcome = refusal.value.outcome
    assert (outcome.verdict, outcome.json, outcome.complete) == ("review", None, False)
    assert outcome.records[0].name == "cut-off" and "cut off" in refusal.value.feedback
    assert jmend.gate(CUT, allow="cut-off") == jmend.loads(CUT)


def test_no_value_is_an_outcome_or_an_exception():
    assert jmend.repair("Hello.").verdict == "reject"
    for function in jmend.loads, jmend.gate:
        with pytest.raises(jmend.NoValue):
            function("Hello.")


def test_the_flags_are_keywords(tmp_path):
    assert jmend.repair("{ a: 1 }", compact=True).json == '{"a":1}'
    assert jmend.repair("[1]", indent=1).json == "[\n 1\n]"
    assert jmend.repair("[1,]", deny=["R001"]).verdict == "review"
    assert jmend.loads("2.7", {"type": "array"}, coerce="wrap-in-array") == [2.7]
    assert jmend.repair('"2"', {"type": "integer"}, no_coerce=True).findings[0].code == "F010"
    assert [each.value for each in jmend.repair_all("{a: 1} or {b: 2}")] == [{"a": 1}, {"b": 2}]
    (tmp_path / "source").write_text("Delayed by 95 minutes.", encoding="utf-16")
    assert jmend.gate("[95]", source=tmp_path / "source") == [95]
    with pytest.raises(jmend.Invalid):
        jmend.loads("[9]", source="Delayed by 95 minutes.")
    with pytest.raises(jmend.Invalid):
        jmend.gate("[1, 2]", checks="[[check]]\npath = '/0'\nsum_of = ['/1']")
    body = json.dumps({"choices": [{"message": {"content": "12"}, "finish_reason": "length"}]})
    assert jmend.repair(body, provider="auto").findings[0].name == "abnormal-end"


@pytest.mark.parametrize(
    ("text", "options", "error"),
    [
        ("1", {"alow": "cut-off"}, TypeError),
        (None, {}, TypeError),
        ("1", {"allow": "cut"}, jmend.SetupError),
        ("1", {"schema": {"type": "text"}}, jmend.SetupError),
        ("1", {"provider": "auto"}, jmend.UnknownFormat),
        ("[1]", {"max_bytes": 2}, jmend.LimitExceeded),
        ("[" * 2000, {}, jmend.LimitExceeded),
        (CUT, {}, jmend.Refused),
        ("1", {"schema": {"type": "null"}}, jmend.Invalid),
    ],
)
def test_each_fault_has_its_exception_which_pickles(text, options, error):
    with pytest.raises(error) as raised:
        jmend.gate(text, **options)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy)) == (error, str(raised.value))
    assert getattr(copy, "feedback", None) == getattr(raised.value, "feedback", None)
    assert error is TypeError or isinstance(copy, ValueError)


def test_integers_of_any_size_stay_exact():
    assert jmend.loads("[9223372036854775808, -0]") == [2**63, 0]
    assert jmend.loads("-" + "9" * 50_000) == 1 - 10**50_000
    assert jmend.loads("1" + "0" * 5000 + "7") == 10**5001 + 7


def test_deep_nesting_and_lone_surrogates_do_not_crash():
    value, depth = jmend.loads("[" * 200_000, max_depth=200_000), 1
    while value:
        value, depth = value[0], depth + 1
    assert depth == 200_000
    outcome = jmend.repair('["a\ud83d", "\\udc00"]')
    assert (outcome.value, outcome.verdict) == (["a\ufffd", "\ufffd"], "review")


def test_another_thread_runs_during_a_large_repair():
    text, go, ran = json.dumps("x" * 50_000_000).encode(), threading.Event(), []
    thread = threading.Thread(target=lambda: (go.wait(), ran.append(True)))
    thread.start()
    interval = sys.getswitchinterval()
    # With so long an interval, the other thread gets the GIL only if this one gives it up.
    sys.setswitchinterval(1000)
    try:
        go.set()
        assert any(jmend.loads(text) and ran for _ in range(20))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_no_value_is_not_an_empty_success():
    assert [outcome.verdict for outcome in jmend.repair_all("only words")] == ["reject"]


@pytest.mark.parametrize(
    "options",
    [
        {"allow": "cut-off", "deny": "cut-off"},
        {"schema": {"type": "object"}, "coerce": "trailing-comma"},
        {"schema": {"type": "object"}, "coerce": ["day-first-date", "month-first-date"]},
        {"no_coerce": True},
    ],
)
def test_options_that_make_no_sense_are_refused(options):
    with pytest.raises(jmend.SetupError):
        jmend.loads("{}", **options)
