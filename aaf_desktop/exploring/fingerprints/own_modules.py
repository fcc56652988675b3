"""Telling the user's own modules from libraries, and reading what they import and set up."""

from __future__ import annotations

import ast
import dis
import hashlib
import sys
import sysconfig
from collections.abc import Collection, Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType

_PRODUCT = Path(__file__).resolve().parents[2]


def is_own(name: str, file: str | None) -> bool:
    """Whether a module is the user's. One without a file is a notebook, or built into Python."""
    if file is None:
        return name.partition(".")[0] not in sys.stdlib_module_names
    return not (_is_installed(file) or _is_given(file))


def _is_installed(file: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)


@cache
def _is_given(file: str) -> bool:
    """Whether it came with Python or with this product, which as a bundle holds all libraries."""
    product = _PRODUCT.parent if getattr(sys, "frozen", False) else _PRODUCT
    folders = product, Path(sysconfig.get_path("stdlib")).resolve()
    return any(map(Path(file).resolve().is_relative_to, folders))


@cache
def installed_source(package: str) -> str | None:
    """A digest of the Python files of another's package, if it is an installed one."""
    file = getattr(sys.modules.get(package), "__file__", None)
    if package == _PRODUCT.name or not file or not _is_installed(file):
        return None
    path, digest = Path(file), hashlib.sha256()
    for source in sorted(path.parent.rglob("*.py")) if path.stem == "__init__" else [path]:
        digest.update(source.read_bytes())
    return digest.hexdigest()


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
