"""Telling the user's own modules from libraries, and reading what they import and set up."""

from __future__ import annotations

import ast
import dis
import sysconfig
from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType

_PRODUCT = Path(__file__).resolve().parents[1]


@cache
def is_library(file: str) -> bool:
    """Whether the file belongs to Python, to an installed package or to this product."""
    path = Path(file).resolve()
    return (
        path.is_relative_to(_PRODUCT)
        or path.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
        or not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)
    )


@cache
def project_folder(file: str) -> str:
    """The checkout that holds the file, or else the file's folder."""
    folders = Path(file).absolute().parents
    return str(next((folder for folder in folders if (folder / ".git").exists()), folders[0]))


def with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from with_nested(constant)


def global_names(code: CodeType) -> list[str]:
    steps = (step for part in with_nested(code) for step in dis.get_instructions(part))
    return sorted({step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")})


def imported_names(code: CodeType, package: str | None) -> Iterator[str]:
    """What the code may import when it runs. `from a import b` gives "a" and "a.b"."""
    for part in with_nested(code):
        steps = [step for step in dis.get_instructions(part) if step.opname != "EXTENDED_ARG"]
        for position, step in enumerate(steps):
            if step.opname != "IMPORT_NAME":
                continue
            level, members = (before.argval for before in steps[position - 2 : position])
            if package or not level:
                module = resolve_name("." * level + step.argval, package)
                yield module
                yield from (f"{module}.{member}" for member in members or ())
        if "import_module" in part.co_names:
            strings = (constant for constant in part.co_consts if isinstance(constant, str))
            yield from (name for name in strings if name.replace(".", "_").isidentifier())


def top_level(file: str) -> list[ast.stmt]:
    """Empty if the module has no source that can be read."""
    try:
        return ast.parse(Path(file).read_bytes()).body
    except (OSError, SyntaxError, ValueError):
        return []


def sets_up(statement: ast.stmt, used: Collection[str]) -> bool:
    """Whether a module's statement may bear on code that uses these of its names.

    `library.configure(model="small")` does, and another function's prompt does not.
    """
    match statement:
        case ast.ClassDef(name=name) | ast.AnnAssign(target=ast.Name(id=name)):
            return name in used
        case ast.Assign(targets=[ast.Name(id=name)]):
            return name in used
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Import() | ast.ImportFrom():
            return False
        case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Name(id="print"))):
            return False
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return False
    return True
