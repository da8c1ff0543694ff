"""The `alcon` command."""

import signal
import sys

from alcon import _alcon


def main() -> None:
    # Python's handler would only set a flag, which the command never looks at.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_alcon.main(["alcon", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
