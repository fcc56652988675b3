"""The manual's commands and programs run as written, in the order of their page."""

import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from aaf_desktop.__main__ import COMMANDS
from tests.chat_server import EXAMPLE_ADDRESS, example_at

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    """A block's kind is its language, which the name of a file that it shows may follow."""
    for _, kind, code in re.findall(
        r"^( *)```(\w+(?: [\w.]+)?)\n(.*?)^\1```", page.read_text("utf-8"), re.M | re.S
    ):
        yield kind, textwrap.dedent(code)


def commands(code):
    lines = (shlex.split(line, comments=True) for line in code.replace("\\\n", " ").splitlines())
    return [
        words[1:] for words in lines if words[:1] == ["aaf"] and set(words[1:2]) & set(COMMANDS)
    ]


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in PAGES
        if any(kind == "python" or (kind == "sh" and commands(code)) for kind, code in blocks(page))
    ],
    ids=lambda page: page.name,
)
def test_the_commands_of_a_page_run(page, aaf, tmp_path, monkeypatch, request):
    for folder in ("sample_runs", "resources"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    done, address = None, EXAMPLE_ADDRESS
    if any(EXAMPLE_ADDRESS in code or "resources/live" in code for _, code in blocks(page)):
        address = request.getfixturevalue("chat_server").address
        example_at(address, tmp_path / "resources")
    for kind, code in blocks(page):
        code = code.replace(EXAMPLE_ADDRESS, address)
        if named := re.match(r"# (\w+\.(py|yaml))\n", code):
            Path(named[1]).write_text(code, "utf-8")
        elif " " in kind:
            Path(kind.split()[1]).write_text(code, "utf-8")
        elif kind == "output":
            printed = re.sub(r" +\n", "\n", done.out)  # tables pad their last column
            assert all(part in printed for part in code.split("...\n")), printed
        elif kind == "python":
            subprocess.run([sys.executable, "-c", code], check=True)
        elif kind == "sh":
            for arguments in commands(code):
                done = aaf(*arguments)
                assert done.code == 0, (arguments, done.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
