"""Repairing a whole Arrow column."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from jmend import _native
from jmend._keywords import Options
from jmend._options import Settings

if TYPE_CHECKING:
    from typing_extensions import Unpack


def repair_column(
    column: object, schema: Any = None, *, for_execution: bool = False, **options: Unpack[Options]
) -> Any:
    """Repairs an Arrow array of strings on all cores, through the Arrow PyCapsule interface.

    Gives a table of `json`, `verdict` and `codes` for `pyarrow.table` or `polars.DataFrame`. `json`
    is null if there is no value, if it fails the schema or, `for_execution`, if the gate refuses it.
    """
    if not any(hasattr(column, name) for name in ("__arrow_c_array__", "__arrow_c_stream__")):
        raise TypeError(f"the column must be an Arrow array, not {type(column).__name__}")
    settings = Settings(schema, options)
    table = _native.repair_column(settings.native, column, for_execution)
    settings.native.check()
    return table
