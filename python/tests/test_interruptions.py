"""Ctrl-C, forks, closed streams and the collector."""

import gc
import json
import os
import signal
import subprocess
import sys
import weakref
from dataclasses import dataclass

import jmend
import pyarrow as pa
import pytest
from jmend import _schema, _stream


@dataclass
class Seat:
    row: int

    def __post_init__(self):
        if self.row == 13:
            os.kill(os.getpid(), signal.SIGINT)


@pytest.fixture
def ctrl_c():
    """A job in the background starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def interrupt(*_):
    raise KeyboardInterrupt


def test_ctrl_c_in_a_typed_gate_is_raised(ctrl_c, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        jmend.gate('{"row": 13}', Seat)
    # It can also arrive before the first line of the validator.
    monkeypatch.setattr(_schema.Validator, "_validate", interrupt)
    with pytest.raises(KeyboardInterrupt):
        jmend.gate('{"row": 1}', Seat)


def test_ctrl_c_stops_a_column(ctrl_c):
    with pytest.raises(KeyboardInterrupt):
        jmend.repair_column(pa.array(['{"row": 13}'] + ['{"row": 1}'] * 20_000), Seat)


def test_an_interrupted_feed_leaves_the_value_whole(monkeypatch):
    stream = jmend.Stream()
    stream.feed('{"a": "one')
    assert stream.value == {"a": "one"}
    # The native half holds on to the function, so its body is what changes.
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(_stream.append, "__code__", interrupt.__code__)
        stream.feed(' two", "b": ["x')
    assert stream.value == {"a": "one two", "b": ["x"]}
    stream.feed('y"]}')
    assert stream.value == stream.finish().value == {"a": "one two", "b": ["xy"]}


def test_a_stream_that_calls_its_owner_is_collected():
    class View:
        def __init__(self):
            self.stream = jmend.Stream(on_event=self.show)

        def show(self, event):
            pass

    view = weakref.ref(View())
    gc.collect()
    assert view() is None


FORKING = """
import os, signal, threading, jmend
check = lambda: jmend.repair('{"day": "2026-05-05"}' + " " * 20_000, source="On 5 May 2026.")
threading.Thread(target=check).start()
children = []
for _ in range(6):
    children.append(os.fork())
    if children[-1] == 0:
        signal.alarm(60)
        os._exit(check().verdict != "accept")
print(sum(os.waitpid(child, 0)[1] for child in children))
"""


def python(*arguments, **options):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False, **options)


def test_a_child_forked_during_the_first_source_check_does_not_hang():
    assert python("-c", FORKING).stdout == b"0\n"


def test_a_closed_stream_does_not_lend_its_descriptor_to_the_output(tmp_path):
    rows = b'{"id": 1, "text": "[1]"}\n{"id": 2, "text": "[2"}\n'
    output = tmp_path / "out"
    ran = python("-m", "jmend", "batch", "-o", output, input=rows, preexec_fn=lambda: os.close(2))
    assert (ran.returncode, output.read_text()) == (1, '{"id":1,"value":[1]}\n')


def test_a_schema_file_is_compiled_again_only_when_it_changes(tmp_path):
    path = tmp_path / "schema.json"
    path.write_text(json.dumps({"type": "integer"}))
    assert _schema.compiled(path) is _schema.compiled(path)
    path.write_text(json.dumps({"type": "string"}))
    assert jmend.gate('"1"', path) == "1"
