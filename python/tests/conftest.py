import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

os.environ.update(no_proxy="127.0.0.1", LANGSMITH_TRACING="false", DO_NOT_TRACK="1")
os.environ.update(OPENAI_AGENTS_DISABLE_TRACING="1")


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def corpora():
    if "JMEND_CORPORA" not in os.environ:
        pytest.skip("JMEND_CORPORA is not set; see PROVENANCE.md")
    return ROOT / os.environ["JMEND_CORPORA"]
