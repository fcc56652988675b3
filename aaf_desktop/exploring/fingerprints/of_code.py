"""What an agent's or a scorer's answers depend on, so that stored ones are never stale.

A fingerprint follows a function to what it closes over, and to every name that it uses in the
user's own modules. It reads what is loaded, not what the files say now, since that is what will
run. Libraries count by their objects' state, and not by their code or version.

An object with a mapping `depends_on` counts as that mapping, and as nothing else.
"""

from __future__ import annotations

import ast
import copyreg
import hashlib
import importlib
import inspect
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import PurePath
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from aaf_desktop.exploring.fingerprints import own_modules

Fingerprint = Mapping[str, str]
"""A digest for each part, under a name for the user: {"PROMPT in agents.py": "5c1f…"}."""

PARAMETERS = "the parameters"
SETTINGS = "the settings"
"""The part that holds all that has no name of its own, such as what a function closes over."""

_DEEPEST = 80  # well within Python's limit on recursion
_MACHINERY = re.compile(
    "_?(abc|asyncio|concurrent|contextvars|io|itertools|logging|multiprocessing|numpy.random|queue"
    r"|random|socket|ssl|subprocess|tempfile|thread|threading|tqdm|weakref|weakrefset)(\..*)?"
)
"""Modules whose objects differ from process to process, and hold no settings."""
_WITHOUT_BEARING = re.compile(
    ".*((api|access|auth|hf)_?(key|token)|secret_?key|password)|study_(question|labels)|__module__",
    re.IGNORECASE,
)
"""A new key for a service, a study's wording and a module's name change no answer."""
_HOW_OFTEN = ("samples", "repeat")
"""An agent's attributes that change no single answer, so that 16 samples after 8 pay for 8."""

_before_use: dict[str, Fingerprint] = {}


@dataclass(frozen=True)
class Parts:
    """Several things that count together, each under its name."""

    depends_on: Mapping[str, object]


def fingerprint_of(work: object) -> Fingerprint:
    """The same in every process and checkout, as long as nothing has changed."""
    parts = _Reader(work).fingerprint()
    return _before_use.get(digest_of(parts), parts)


def ignore_own_changes(work: object, before: Fingerprint) -> None:
    """After calls: what it did to itself, as by counting them, is no change from `before`."""
    _before_use[digest_of(_Reader(work).fingerprint())] = before


def digest_of(fingerprint: Fingerprint) -> str:
    return _digest(*(f"{part}={digest}" for part, digest in sorted(fingerprint.items())))


def changed_parts(before: Fingerprint, now: Fingerprint) -> list[str]:
    return [part for part in {**now, **before} if before.get(part) != now.get(part)]


def _digest(*pieces: str) -> str:
    joined = "\0".join(pieces).encode(errors="surrogatepass")
    return hashlib.blake2b(joined, digest_size=8).hexdigest()


def _has_bearing(name: str, value: object) -> bool:
    """scikit-learn keeps an `id()` in `_stop_words_id`, and transformers a `hash()` likewise."""
    if type(value) is int and abs(value) > 2**32 and name.startswith("_"):
        return not name.endswith(("_id", "_hash"))
    return not _WITHOUT_BEARING.fullmatch(name)


def _declared(value: object) -> Mapping[str, Any] | None:
    # Looked up without running the object's code: a proxy may answer to any name.
    if isinstance(value, type) or inspect.getattr_static(value, "depends_on", None) is None:
        return None
    declared = value.depends_on  # type: ignore[attr-defined]
    return declared if isinstance(declared, Mapping) else None


@dataclass
class _UsedModule:
    """`last_line` is where the last function that is used begins."""

    names: dict[str, Any]
    used: set[str] = field(default_factory=set)
    last_line: int = 0

    @property
    def file(self) -> str | None:
        return self.names.get("__file__")

    @property
    def title(self) -> str:
        return PurePath(self.file).name if self.file else "your session"


class _Reader:
    def __init__(self, work: object) -> None:
        self._work = work
        self._parts: defaultdict[str, set[str]] = defaultdict(set)
        self._seen: dict[int, tuple[object, str]] = {}  # the object stays, so its id is not reused
        self._modules: dict[int, _UsedModule] = {}
        self._waiting: list[tuple[_UsedModule, str]] = []
        self._folder = ""
        self._depth = 0

    def fingerprint(self) -> Fingerprint:
        self._add_part(SETTINGS, self._work)
        while self._waiting:
            module, name = self._waiting.pop()
            self._folder = own_modules.project_folder(module.file) if module.file else ""
            self._parts[f"{name} in {module.title}"].add(self._value(module.names[name]))
        for module in [*self._modules.values()]:
            self._add_set_up(module)
        return {part: _digest(*sorted(digests)) for part, digests in sorted(self._parts.items())}

    def _add_part(self, name: str, value: Any) -> None:
        if (declared := _declared(value)) is not None:
            for part, item in declared.items():
                self._add_part(name if part == SETTINGS else str(part), item)
            return
        home = (
            getattr(getattr(value, "func", value), "__module__", None) if callable(value) else None
        )
        if home and (file := getattr(sys.modules.get(home), "__file__", None)):
            self._folder = own_modules.project_folder(file)
            package = home.partition(".")[0]
            if source := own_modules.installed_source(package):  # a plug-in is no library to itself
                self._parts[f"the package {package}"].add(source)
        self._parts[name].add(self._value(value))

    def _own_module(self, names: dict[str, Any]) -> _UsedModule | None:
        if id(names) not in self._modules:
            if not own_modules.is_own(names.get("__name__", ""), names.get("__file__")):
                return None
            self._modules[id(names)] = _UsedModule(names)
        return self._modules[id(names)]

    def _use(self, module: _UsedModule, names: Iterable[str]) -> None:
        for name in names:
            is_setting = not name.startswith("__") and not _WITHOUT_BEARING.fullmatch(name)
            if is_setting and name in module.names and name not in module.used:
                module.used.add(name)
                self._waiting.append((module, name))

    def _add_set_up(self, module: _UsedModule) -> None:
        """A module's statements may configure a library, which leaves no trace in its values."""
        statements = own_modules.top_level(module.file) if module.file else []
        if module.names.get("__name__") in ("__main__", "__mp_main__"):  # the rest is the script
            statements = [line for line in statements if line.lineno <= module.last_line]
        for statement in statements:
            if own_modules.sets_up(statement, module.used):
                self._parts[module.title].add(_digest(ast.unparse(statement)))
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                code = compile(ast.Module([statement], []), module.title, "exec", dont_inherit=True)
                for name in own_modules.imported_names(code, module.names.get("__package__")):
                    names = getattr(sys.modules.get(name), "__dict__", {})
                    is_new = "__file__" in names and id(names) not in self._modules
                    if is_new and (imported := self._own_module(names)):
                        self._add_set_up(imported)

    def _value(self, value: Any) -> str:
        if type(value) is str or isinstance(value, PurePath):
            text = str(value)
            if self._folder and (text + os.sep).startswith(self._folder + os.sep):
                text = "." + text.removeprefix(self._folder)
            return repr(text)
        if value is None or type(value) in (bool, int, float, complex):
            return repr(value)
        if id(value) not in self._seen:
            if self._depth > _DEEPEST:
                return "..."
            self._seen[id(value)] = value, "itself"
            self._depth += 1
            self._seen[id(value)] = value, _digest(*self._pieces(value))
            self._depth -= 1
        return self._seen[id(value)][1]

    def _pieces(self, value: Any) -> Iterable[str]:
        kind = type(value)
        if kind in (list, tuple):
            return [kind.__name__, *map(self._value, value)]
        if kind in (set, frozenset):  # their order depends on the process's hash seed
            return ["set", *sorted(map(self._value, value))]
        if kind in (dict, MappingProxyType):
            return ["dict", *sorted(self._items(value.items()))]
        if kind in (bytes, bytearray):
            return [hashlib.blake2b(value).hexdigest()]
        if (declared := _declared(value)) is not None:
            return sorted(self._items(declared.items()))
        readers: dict[type, Callable[[Any], Iterable[str]]] = {
            FunctionType: self._function,
            CodeType: self._code,
            ModuleType: self._module,
            type: self._class,
        }
        read = next((readers[base] for base in kind.__mro__ if base in readers), self._instance)
        return read(value)

    def _items(self, items: Iterable[tuple[Any, Any]]) -> Iterator[str]:
        pairs = list(items)
        is_agent = any(type(key) is str and key == "provides" for key, _ in pairs)
        for key, item in pairs:
            if is_agent and key in _HOW_OFTEN and (item is None or type(item) is int):
                continue
            if not isinstance(key, str) or _has_bearing(key, item):
                yield f"{self._value(key)}: {self._value(item)}"

    def _function(self, function: FunctionType) -> Iterator[str]:
        code, closed = function.__code__, {}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # the variable has no value yet
                closed[name] = cell.cell_contents
        yield code.co_qualname
        yield from map(self._value, (closed, function.__defaults__, function.__kwdefaults__))
        yield self._value(vars(function))
        module = self._own_module(function.__globals__)
        if module is None:
            yield function.__globals__.get("__name__", "")
            return
        if code.co_name == "<lambda>":
            yield self._value(code)
        else:
            self._parts[f"{code.co_qualname} in {module.title}"].add(self._value(code))
        module.last_line = max(module.last_line, code.co_firstlineno)
        self._use(module, own_modules.global_names(code))
        if {"globals", "eval"} & set(code.co_names):
            self._use(module, [*module.names] if module.file else [])
        for name in own_modules.imported_names(code, module.names.get("__package__")):
            self._import(name)

    def _import(self, name: str) -> None:
        """Now, so that the fingerprint is the same before the first call and after it."""
        package = name.partition(".")[0]
        # Where the user's module fails to load, the call that needs it will say why.
        with suppress(Exception):
            if (spec := find_spec(package)) is not None:
                file = spec.origin if spec.has_location else None
                if own_modules.is_own(
                    package, next(iter(spec.submodule_search_locations or ()), file)
                ):
                    self._value(importlib.import_module(name))

    def _code(self, code: CodeType) -> Iterator[str]:
        """Without its file and lines, so that comments and moves do not count."""
        names = code.co_names, code.co_varnames, code.co_freevars
        yield from map(self._value, (code.co_code, code.co_exceptiontable, code.co_consts, names))

    def _module(self, module: ModuleType) -> Iterator[str]:
        names = vars(module)
        if ("__file__" in names or "__path__" in names) and (used := self._own_module(names)):
            self._use(used, [*names])
        yield module.__name__

    def _class(self, kind: type) -> Iterator[str]:
        yield kind.__qualname__
        names = getattr(sys.modules.get(kind.__module__), "__dict__", {})
        is_written = "__file__" in names or kind.__module__ == "__main__"
        if not is_written or (module := self._own_module(names)) is None:
            yield kind.__module__.partition(".")[0]
            return
        module.used.add(kind.__name__)
        members = {
            name: member
            for name, member in vars(kind).items()
            if not name.startswith("__") or name == "__doc__" or isinstance(member, FunctionType)
        }
        self._parts[f"{kind.__qualname__} in {module.title}"].add(self._value(members))
        yield self._value(kind.__bases__)

    def _instance(self, value: Any) -> Iterator[str]:
        kind = type(value)
        yield self._value(kind)
        if _MACHINERY.fullmatch(kind.__module__):
            return
        if (tensor := getattr(sys.modules.get("torch"), "Tensor", None)) and tensor in kind.__mro__:
            yield self._value(_tensor_bytes(value))
        elif kind in (np.ndarray, np.memmap) and not value.dtype.hasobject:
            yield f"{value.dtype} {value.shape}"
            yield hashlib.sha256(
                np.ascontiguousarray(value).ravel().view(np.uint8).data
            ).hexdigest()
        else:
            yield self._value(_state_of(value))


def _tensor_bytes(tensor: Any) -> Any:
    """A pickled tensor holds its address in memory."""
    torch = sys.modules["torch"]
    if tensor.is_meta or tensor.is_quantized or tensor.is_sparse:
        return repr(tensor)
    return tensor.detach().cpu().contiguous().reshape(-1).view(torch.uint8).numpy()


def _state_of(value: Any) -> Any:
    """What pickling would keep of an object, or else its attributes."""
    kind = type(value)
    if kind in (staticmethod, classmethod, MethodType):
        return value.__func__, getattr(value, "__self__", None)
    if kind in (property, cached_property):
        return value.fget if kind is property else value.func
    if kind is partial:
        return value.func, value.args, value.keywords, vars(value)
    everything = getattr(value, "__dict__", {})
    attributes = {  # without what is computed when it is first asked for
        name: item
        for name, item in everything.items()
        if callable(item) or not isinstance(getattr(kind, name, None), cached_property)
    }
    try:
        reduced: Any = copyreg.dispatch_table.get(kind, lambda given: given.__reduce_ex__(4))(value)
    except Exception:  # each class refuses to be pickled in its own way
        return attributes
    if isinstance(reduced, str):
        return reduced, attributes
    arguments, state, members, pairs = (reduced + (None,) * 3)[1:5]
    if state is None or (type(state) is dict and state.keys() == everything.keys()):
        state = attributes
    if isinstance(value, set | frozenset):
        arguments = set(value)
    return arguments, state, [*(members or ())], dict(pairs or ())
