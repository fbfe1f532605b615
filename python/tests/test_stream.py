"""`Stream`."""

import json

import jmend
import pytest


def test_the_value_grows_in_place():
    events = []
    stream = jmend.Stream({"properties": {"n": {"type": "integer"}}}, on_event=events.append)
    assert stream.value is None
    stream.feed("Sure:\n{'n': '1', 'a/b': ['x")
    value, items = stream.value, stream.value["a/b"]
    stream.feed(b"y', 1")
    assert items == ["xy"]
    stream.feed("2]}")
    assert stream.finish().value == value == {"n": 1, "a/b": ["xy", 12]}
    assert stream.value is value and events[-1] == {
        "event": "end",
        "verdict": "accept_after_repair",
    }
    with pytest.raises(RuntimeError):
        stream.feed("1")


def test_real_replies_end_as_their_repair(corpora):
    for line in (corpora / "model-output/model-replies.jsonl").read_bytes().splitlines():
        text, stream = json.loads(line)["text"].encode(), jmend.Stream()
        for start in range(0, len(text), 9):
            stream.feed(text[start : start + 9])
        assert stream.finish().value == stream.value == jmend.repair(text).value
