"""The stubs, the command, and the examples in the docs."""

import doctest
import os
import subprocess
import sys

import jmend
import pytest


def python(root, *arguments, **settings):
    environment = os.environ | {"PYTHONPATH": str(root / "python")}
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, check=False, cwd=root, env=environment, capture_output=True, text=True, **settings
    )


def test_the_stubs_match_the_module(root):
    ran = python(
        root, "-m", "mypy.stubtest", "--mypy-config-file", "pyproject.toml", "jmend._native"
    )
    assert ran.returncode == 0, ran.stdout


def test_the_command_runs(root):
    assert python(root, "-m", "jmend", input="{a: 1}").stdout == '{"a": 1}'
    assert python(root, "-m", "jmend", "--for-execution", input="[1").returncode == 5


def test_the_polars_example_runs(root):
    assert "accept_after_repair" in python(root, "examples/python/polars_column.py").stdout


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_print_what_they_show(root, page, monkeypatch):
    monkeypatch.chdir(root)
    results = doctest.testfile(
        str(root / page), module_relative=False, optionflags=doctest.ELLIPSIS
    )
    assert results.attempted > 0 and results.failed == 0
    assert doctest.testmod(jmend).failed == 0
