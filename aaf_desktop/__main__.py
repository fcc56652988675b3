"""The entry point: a command runs in the terminal, and anything else opens the window."""

import sys


def main() -> None:
    from aaf_desktop.cli.app import run

    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
