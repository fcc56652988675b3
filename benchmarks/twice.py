"""Run a command twice at the same time."""

import subprocess
import sys

if __name__ == "__main__":
    with subprocess.Popen(sys.argv[1:]):
        subprocess.run(sys.argv[1:], check=True)
