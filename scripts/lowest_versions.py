"""Print pip constraints that hold each dependency at its lower bound in pyproject.toml."""

import re
import tomllib
from pathlib import Path


def main() -> None:
    settings = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    groups = [settings["project"]["dependencies"]]
    groups += settings["project"]["optional-dependencies"].values()
    bounds = (re.match(r"([\w.-]+).*?>=([\w.]+)", line) for group in groups for line in group)
    print("\n".join(sorted({f"{bound[1]}=={bound[2]}" for bound in bounds if bound})))


if __name__ == "__main__":
    main()
