"""Runs a Python repairer for the accuracy benchmark: one JSON string in and one out, a line each."""

import importlib
import json
import sys
from collections.abc import Callable


def main() -> None:
    repair: Callable[[str], str] = importlib.import_module(sys.argv[1]).repair_json
    for line in sys.stdin:
        try:
            repaired = repair(json.loads(line))
        except Exception:  # noqa: BLE001 - whatever a rival raises counts as a miss
            repaired = ""
        print(json.dumps(repaired))


if __name__ == "__main__":
    main()
