"""Repairs the JSON that language models write, and gates what is safe to act on.

>>> loads("Sure! {'city': 'Oslo', 'days': 3,}")
{'city': 'Oslo', 'days': 3}
>>> repair('{"run": "rm -r build/cache').verdict
'review'
"""

import importlib
from typing import TYPE_CHECKING, Any

from jmend._api import gate_async, repair, repair_all, repair_async
from jmend._calls import Call, Calls, Partial, Response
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
from jmend._native import VERSION as __version__
from jmend._native import gate, loads
from jmend._outcome import Attempt, Diagnostic, Outcome, Report, Resume, Verdict
from jmend._schema import Schema
from jmend._score import score
from jmend._stream import Stream
from jmend._tools import Tools

if TYPE_CHECKING:
    from jmend import langchain as langchain
    from jmend import openai_agents as openai_agents
    from jmend import pydantic_ai as pydantic_ai
else:

    def __getattr__(name: str) -> Any:
        """The adapters import their frameworks, so they are loaded only on use."""
        if name in ("langchain", "openai_agents", "pydantic_ai"):
            return importlib.import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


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
    "Partial",
    "Refused",
    "Report",
    "Response",
    "Resume",
    "Schema",
    "SetupError",
    "Stream",
    "Tools",
    "UnknownFormat",
    "Verdict",
    "__version__",
    "gate",
    "gate_async",
    "loads",
    "repair",
    "repair_all",
    "repair_async",
    "repair_column",
    "score",
]

# Pickles and tracebacks name a class by its module, and the private ones may change.
for _name in __all__:
    if isinstance(globals()[_name], type):
        globals()[_name].__module__ = __name__

# The native half takes a lock on the first use of each path. A child that was forked just then would
# wait on it for ever, so the first use is here.
loads("0", allow=())
gate("0", allow=())
Stream().feed('["a", ')
