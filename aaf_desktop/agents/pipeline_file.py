"""A pipeline described in YAML. Reading one runs the code that it names."""

from __future__ import annotations

import importlib.util
import inspect
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from aaf_desktop.agents.chat.settings import read_chat_settings
from aaf_desktop.agents.chat.step import TIMEOUT, ChatStep
from aaf_desktop.basics.errors import AafError, Cancelled, described, suggest
from aaf_desktop.basics.plugins import load_plugin, plugin_names
from aaf_desktop.exploring.agent import MODES, TEXT, Agent, AgentWrapper, agent, as_names
from aaf_desktop.exploring.calls.child_agent import ChildAgent
from aaf_desktop.exploring.calls.time_limit import TimeLimited
from aaf_desktop.exploring.fingerprints.of_code import PARAMETERS, SETTINGS
from aaf_desktop.exploring.pipeline import OwnPreset, Pipeline
from aaf_desktop.exploring.plan import PRESETS, Plan
from aaf_desktop.exploring.selector import Selector, Strategy
from aaf_desktop.files.decoding import read_bytes, reading, stem_of
from aaf_desktop.files.json_files import json_bytes
from aaf_desktop.files.yaml_files import Setting, read_yaml
from aaf_desktop.metrics.answer_rules import answer_rule
from aaf_desktop.ratings.rating import FunctionRating, Rating
from aaf_desktop.ratings.rating_catalog import rating_from_spec
from aaf_desktop.ratings.saved_ratings import find_rating
from aaf_desktop.spending.adaptive import ADAPTIVE
from aaf_desktop.trees.hypothesis import SCALES
from aaf_desktop.trees.text_ids import fingerprint

VERSION = 2
"""Version 2 adds chat steps, "samples", "repeat" and "answer"."""

_SCRIPT_BYTES = 2**24  # a larger file in a command is data, and not worth reading for changes
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".sh", ".R", ".jl", ".lua")

_DECLARATIONS: dict[str, Callable[[Setting], Any]] = {
    "name": lambda s: s.to(str),
    "provides": lambda s: s.to(str),
    "requires": lambda s: as_names(s.to(str) if isinstance(s.value(), str) else s.to(list[str])),
    "plain": lambda s: s.to(bool),
    "mode": lambda s: s.choice(MODES, "mode"),
    "scale": lambda s: s.choice(SCALES, "scale"),
    "samples": lambda s: s.to(int),
    "repeat": lambda s: s.to(int),
    "study_question": lambda s: s.to(dict[str, str]) if s.is_mapping else s.to(str),
    "study_labels": lambda s: s.to(dict[str, str]),
}


def read_pipeline(path: Path) -> Pipeline:
    document, *others = read_yaml(path)
    if others:
        raise others[0].error("a pipeline file holds one document")
    fields = document.fields(["agents"], ["name", "rating", "answer", "strategy", "version"])
    if "version" in fields and fields["version"].to(int) > VERSION:
        raise fields["version"].error("this pipeline file is too new", "Update AAF Desktop.")
    code = _UserCode(path.resolve().parent)
    makers = {"agent": _python_agent, "command": _child_agent, "chat": _chat_step}
    agents, strategies = [], {}
    for item in fields["agents"].items():
        keys = [*makers, "parameters", "strategy", "timeout", *_DECLARATIONS]
        step = item.fields([], keys) if item.is_mapping else {"agent": item}
        if len(kinds := step.keys() & makers) != 1:
            raise item.error('each step needs either "agent" or "command" or "chat"')
        agents.append(makers[kinds.pop()](step, code))
        # Beam is what a layer without a strategy gets.
        if "strategy" in step and step["strategy"].value() != "beam":
            strategies[agents[-1].name] = _strategy(step["strategy"], code)
    with reading(path):
        return Pipeline(
            agents,
            name=fields["name"].to(str) if "name" in fields else stem_of(path),
            strategies=strategies,
            rating=_rating(fields["rating"], code) if "rating" in fields else None,
            answer=_answer_rule(fields["answer"], code) if "answer" in fields else None,
            preset=_preset(fields["strategy"]) if "strategy" in fields else None,
        )


@contextmanager
def _at(setting: Setting) -> Iterator[None]:
    """Report whatever goes wrong, in the user's code too, with this line."""
    try:
        yield
    except AafError as error:
        if error.file:
            raise
        raise setting.error(error.cause, error.remedy) from error
    except (KeyboardInterrupt, Cancelled):
        raise
    except BaseException as error:
        raise setting.error(described(error)) from error


class _UserCode:
    """Loads "module:name" from beside the pipeline file."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._modules: dict[Path, Any] = {}

    def local(self, reference: str) -> Any | None:
        module, _, attribute = reference.rpartition(":")
        if not module:
            return None
        if str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))  # so that the user's modules can import each other
        path = self.folder / f"{module.removesuffix('.py')}.py"
        if not path.is_file() and not module.endswith(".py"):
            return None
        if path not in self._modules:
            self._modules[path] = self._imported(path)
        names = vars(self._modules[path])
        if attribute not in names:
            remedy = suggest(attribute, [name for name in names if not name.startswith("_")])
            raise AafError(f'{path.name} has no "{attribute}"', remedy=remedy)
        return names[attribute]

    def _imported(self, path: Path) -> Any:
        spec = importlib.util.spec_from_file_location(f"{path.stem}_{fingerprint(str(path))}", path)
        assert spec
        module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
        exec(compile(read_bytes(path), path, "exec"), vars(module))
        return module


class _ConfiguredAgent(AgentWrapper):
    """A user's agent with the parameters and declarations of its step.

    One that `is_built` from a class has had its parameters already.
    """

    def __init__(
        self, inner: Agent, parameters: dict[str, Any], declared: Mapping[str, Any], is_built: bool
    ):
        super().__init__(inner)
        self.depends_on = {SETTINGS: inner, PARAMETERS: parameters}
        self._passed = {} if is_built else parameters
        vars(self).update(declared)

    def __call__(self, *inputs: Any, **keywords: Any) -> Any:
        return self.inner(*inputs, **keywords | self._passed)


def _declared(step: Mapping[str, Setting]) -> dict[str, Any]:
    return {key: read(step[key]) for key, read in _DECLARATIONS.items() if key in step}


def _parameters(step: Mapping[str, Setting], takes: Any = None) -> dict[str, Any]:
    pairs = step["parameters"].pairs() if "parameters" in step else []
    accepted = inspect.signature(takes).parameters if takes and pairs else None
    if accepted is None or any(p.kind is p.VAR_KEYWORD for p in accepted.values()):
        return {key.to(str): value.value() for key, value in pairs}
    return {key.choice(accepted, "parameter"): value.value() for key, value in pairs}


def _python_agent(step: Mapping[str, Setting], code: _UserCode) -> Agent:
    reference = step["agent"].to(str)
    with _at(step["agent"]):
        found = code.local(reference) or load_plugin("agents", reference)
        if found is None:
            remedy = f'Name it as "module:function". {suggest(reference, plugin_names("agents"))}'
            raise AafError(f'there is no agent "{reference}"', remedy=remedy)
        parameters, declared = _parameters(step, found), _declared(step)
        if is_built := inspect.isclass(found):
            found = found(**parameters)
        elif inspect.isfunction(found) and not hasattr(found, "provides"):
            found = agent(found, samples=declared.get("samples"))
        for key in ("requires", "provides", "name"):
            if not hasattr(found, key):
                fallback = getattr(found, "provides", None) if key == "name" else None
                if declared.get(key, fallback) is None:
                    raise AafError(f'"{reference}" does not say what it {key}')
                setattr(found, key, declared.get(key, fallback))
        configured = _ConfiguredAgent(cast(Agent, found), parameters, declared, is_built)
    return TimeLimited(configured, _seconds(step["timeout"])) if "timeout" in step else configured


def _seconds(timeout: Setting) -> float:
    if not 0 < timeout.to(float) < 1e6:
        raise timeout.error("the timeout must be a number of seconds above 0")
    return timeout.to(float)


def _child_agent(step: Mapping[str, Setting], code: _UserCode) -> Agent:
    setting, declared = step["command"], _declared(step)
    if not declared.keys() & {"name", "provides"}:
        raise setting.error('a command needs "provides", the name of what it gives')
    with _at(setting):
        is_line = isinstance(setting.value(), str)
        words = _words(setting.to(str)) if is_line else [w.to(str) for w in setting.items()]
        if not words:
            raise AafError("the command is empty")
        parameters = _parameters(step)
        json_bytes(parameters)
        beside = {n: code.folder / w for n, w in enumerate(words) if _is_within(code.folder, w)}
        scripts = _with_mentioned(beside.values(), code.folder)
        depends_on = {
            "the command": [_program(words[0]), *words[1:]],
            PARAMETERS: parameters,
            **scripts,
        }
        if 0 in beside:  # Windows would look for it in our folder
            words[0] = str(beside[0])
    name = declared.get("name") or declared["provides"]
    timeout = _seconds(step["timeout"]) if "timeout" in step else ChildAgent.timeout
    declared = {"name": name, "provides": name, "requires": (TEXT,)} | declared
    settings: dict[str, Any] = {"timeout": timeout, "folder": code.folder, "parameters": parameters}
    return ChildAgent(words, depends_on=depends_on, **settings, **declared)


def _chat_step(step: Mapping[str, Setting], code: _UserCode) -> Agent:
    setting, declared = step["chat"], _declared(step)
    for key in step.keys() & {"parameters", "requires", "plain", "scale", "samples", "repeat"}:
        remedy = 'It requires what its prompt names, and its settings go under "chat".'
        raise step[key].error(f'a chat step takes no "{key}" here', remedy)
    if not (name := declared.get("name") or declared.get("provides")):
        raise setting.error('a chat step needs a "name", by which later prompts know its reply')
    timeout = _seconds(step["timeout"]) if "timeout" in step else TIMEOUT
    with _at(setting):
        made = ChatStep(read_chat_settings(setting), name, name, timeout)
    vars(made).update(declared)
    return made


def _with_mentioned(files: Iterable[Path], folder: Path) -> dict[str, bytes]:
    """These files' contents, and those of the scripts beside them that they name, as by importing.

    That works in any language. Data files are not followed, since a program may write to them.
    """
    contents: dict[str, bytes] = {}
    for file in (waiting := list(files)):
        name = file.relative_to(folder).as_posix()
        if name in contents or file.stat().st_size >= _SCRIPT_BYTES:
            continue
        contents[name] = read_bytes(file)
        if file.suffix in _SCRIPT_SUFFIXES:
            words = set(re.findall(r"[\w-]+", contents[name].decode(errors="replace")))
            beside = [*file.parent.iterdir()]
            packages = [path for path in beside if path.is_dir() and path.name in words]
            named = [path for path in beside if path.stem in words]
            named += (path for package in packages for path in package.iterdir())
            waiting += (path for path in named if path.suffix == file.suffix and path.is_file())
    return contents


def _program(word: str) -> str:
    """Without its folder, since each checkout may have a Python of its own."""
    return Path(word).name if Path(word).name.startswith("python") else word


def _words(line: str) -> list[str]:
    """As a shell splits it, except that on Windows a backslash is part of a path."""
    return shlex.split(line.replace("\\", "\\\\") if sys.platform == "win32" else line)


def _is_within(folder: Path, word: str) -> bool:
    with suppress(OSError):
        return (folder / word).is_relative_to(folder) and (folder / word).is_file()
    return False


def _preset(setting: Setting) -> OwnPreset:
    given = (
        setting.fields(["name"], ["budget", "lead"]) if setting.is_mapping else {"name": setting}
    )
    name = given.pop("name").choice(PRESETS, "preset")
    numbers: dict[str, Any] = {key: number.to(int) for key, number in given.items()}
    with _at(setting):
        Plan(name, **numbers)
    return OwnPreset(name, **numbers)


def _strategy(setting: Setting, code: _UserCode) -> Selector:
    with _at(setting):
        given = setting.to(dict[str, Any]) if setting.is_mapping else {"name": setting.to(str)}
        settings = {key.lower().replace("-", "_"): value for key, value in given.items()}
        name = str(settings.pop("name", ""))
        if name.lower() == ADAPTIVE:
            remedy = 'Put this "strategy" at the top of the file.'
            raise AafError("adaptive decides for all steps together", remedy=remedy)
        least = settings.pop("min_confidence", None)
        return Strategy(
            code.local(name) or name,
            same_word=bool(settings.pop("same_word", False)),
            min_confidence=None if least is None else float(least),
            parameters=settings,
        )


def _rating(setting: Setting, code: _UserCode) -> Rating:
    with _at(setting):
        if setting.is_mapping:
            return rating_from_spec(setting.value())
        name = setting.to(str)
        if found := code.local(name):
            return found if isinstance(found, Rating) else FunctionRating(found, name)
        beside = code.folder / name
        return find_rating(str(beside) if beside.is_file() else name)


def _answer_rule(setting: Setting, code: _UserCode) -> str | Callable[[str], object]:
    with _at(setting):
        name = setting.to(str)
        own: Callable[[str], object] | None = (
            None if name.startswith("regex:") else code.local(name)
        )
        return own or answer_rule(name).name
