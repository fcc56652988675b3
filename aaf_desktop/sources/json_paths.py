"""Places in JSON as users name them: JMESPath, such as `infos[].r`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import jmespath
from jmespath import exceptions, functions, visitor

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.words import keyword

_SYNTAX = re.compile(r'[\[(|*{"<>=!]')
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_LITERALS = re.compile(r"\[\?.*?\]|'.*?'|`.*?`")


class _Functions(functions.Functions):
    @functions.signature({"types": ["string"]}, {"types": ["string"]})
    def _func_match(self, text: str, pattern: str) -> str | None:
        """JMESPath cannot take a string apart, and batches put the sample's number into the id."""
        try:
            matched = re.search(pattern, text)
        except re.error as error:
            raise AafError(f'"{pattern}" is no regular expression ({error})') from None
        return matched[min(1, len(matched.groups()))] if matched else None


class _Interpreter(visitor.TreeInterpreter):
    def visit_projection(self, node: Any, value: Any) -> Any:
        """JMESPath drops nulls here, which would give later samples their neighbours' grades."""
        items = self.visit(node["children"][0], value)
        if not isinstance(items, list):
            return None
        return [self.visit(node["children"][1], item) for item in items]


_INTERPRETER = _Interpreter(jmespath.Options(custom_functions=_Functions()))


def is_expression(path: str) -> bool:
    """Whether it says more than keys with dots between them."""
    return bool(_SYNTAX.search(path))


def search(path: str, node: Any) -> Any:
    """None where the path leads nowhere.

    >>> search("infos[].r", {"infos": [{"r": 1}, {}, {"r": 0}]})
    [1, None, 0]
    """
    if isinstance(node, dict) and path in node:
        return node[path]
    return _compiled(path)(node)


@lru_cache(maxsize=256)
def _compiled(path: str) -> Callable[[Any], Any]:
    if not is_expression(path):
        return lambda node: _by_keys(path.split("."), node)
    try:
        parsed = jmespath.compile(path).parsed
    except (exceptions.JMESPathError, RecursionError):
        remedy = "A path reads like outputs[0].text or infos[].r; see jmespath.org."
        raise AafError(f'"{path}" is no key here, and no valid path', remedy=remedy) from None

    def evaluated(node: Any) -> Any:
        try:
            return _INTERPRETER.visit(parsed, node)
        except (exceptions.JMESPathTypeError, TypeError):  # as min() of a key that is absent
            return None
        except ValueError as error:
            raise AafError(f'the path "{path}" cannot be followed: {error}') from None

    return evaluated


def _by_keys(keys: list[str], node: Any) -> Any:
    """Plain keys need no quotes, and are spelt as freely as a table's columns."""
    for key in keys:
        if not isinstance(node, dict):
            return None
        spellings = (name for name in node if keyword(name) == keyword(key))
        node = node.get(key if key in node else next(spellings, key))
    return node


def names_in(path: str) -> list[str]:
    """Its keys and functions."""
    return re.findall(r"\w*[^\W\d]\w*", _LITERALS.sub("", path)) or ["value"]


def path_name(path: str) -> str:
    """What to call a score at this path: `min(steps[].reward)` is "min_steps_reward"."""
    return "_".join(names_in(path))


def path_to_key(above: str, key: str) -> str:
    step = key if _NAME.fullmatch(key) else json.dumps(key, ensure_ascii=False)
    return f"{above}.{step}" if above else step
