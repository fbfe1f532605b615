"""The `jmend` command."""

import signal
import sys

from jmend import _native


def main() -> int:
    # Python would only note Ctrl-C, and act on it once the command had ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["jmend", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
