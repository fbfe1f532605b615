"""Repairs the JSON that language models write, and gates what is safe to act on.

>>> loads("Sure! {'city': 'Oslo', 'days': 3,}")
{'city': 'Oslo', 'days': 3}
>>> repair('{"run": "rm -r build/cache').verdict
'review'
"""

from jmend._api import gate_async, repair, repair_all, repair_async
from jmend._calls import Call, Calls, Response, Tools
from jmend._column import repair_column
from jmend._errors import (
    Error,
    Invalid,
    LimitExceeded,
    NoValue,
    Refused,
    SetupError,
    UnknownFormat,
)
from jmend._native import VERSION, gate, loads
from jmend._outcome import Attempt, Diagnostic, Outcome, Resume
from jmend._schema import Schema
from jmend._score import score
from jmend._stream import Stream

__version__ = VERSION
__all__ = [
    "Attempt",
    "Call",
    "Calls",
    "Diagnostic",
    "Error",
    "Invalid",
    "LimitExceeded",
    "NoValue",
    "Outcome",
    "Refused",
    "Response",
    "Resume",
    "Schema",
    "SetupError",
    "Stream",
    "Tools",
    "UnknownFormat",
    "gate",
    "gate_async",
    "loads",
    "repair",
    "repair_all",
    "repair_async",
    "repair_column",
    "score",
]
