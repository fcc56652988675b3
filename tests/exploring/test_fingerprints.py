import json
import os
import shutil
import subprocess
import sys
from functools import partial

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from aaf_desktop import Pipeline, Plan, agent, load_pipeline, open_dataset
from aaf_desktop.agents.language.ontology_files import BUILT_IN
from aaf_desktop.exploring.batches.batch import explore_batch
from aaf_desktop.exploring.calls.call_settings import CallSettings
from aaf_desktop.exploring.fingerprints.of_code import changed_parts, fingerprint_of
from aaf_desktop.sources.texts_to_explore import Text

PROJECT = {
    "prompts.py": 'GREETING = "Dear"\n',
    "tones.py": 'TONE = "calm"\n',
    "late.py": 'ENDING = "Yours"\n',
    "setting_up.py": 'import os\nos.environ["STYLE"] = "plain"\n',
    "mine.py": """
import logging, os, random, re, threading, time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import setting_up, tones
from prompts import GREETING

HERE = Path(__file__).parent
PROMPT = "please"
OTHER = "thanks"
STOP = {"a", "an", "the", "of", "to"}
WORD = re.compile("[a-z]+")
API_KEY = os.environ.get("SOME_KEY", "")
log, lock, chance = logging.getLogger(__name__), threading.Lock(), random.Random()

@dataclass(frozen=True)
class Client:
    model: str
    def ask(self, text):
        return f"{self.model} {text}"

@lru_cache
def polite(text):
    return f"{GREETING} {text} {PROMPT}"

def note(name):
    with lock, (HERE / "calls").open("a") as calls:
        print(name, file=calls)

def make(size):
    client = Client(size)
    def first(text):
        from late import ENDING
        note("first")
        log.debug("%s %s", API_KEY, chance.random())
        time.sleep(0.05)
        words = [w for w in WORD.findall(text) if w not in STOP and w not in {"x", "y", "z"}]
        return [f"{client.ask(polite(words[0]))} {tones.TONE} {ENDING} {os.environ['STYLE']}"]
    return first

first = make("small")

def second(first, *, mark="!"):
    note("second")
    return [f"{OTHER}{mark}"]
""",
    "p.yaml": "agents:\n- mine:first\n- agent: mine:second\n  parameters: {mark: '?'}\n",
    "texts.txt": "the cat\nthe dog\n",
}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    for name, text in PROJECT.items():
        (tmp_path / "project" / name).write_text(text)
    return tmp_path / "project"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def python(folder, *arguments, **environment):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | environment
    ended = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert ended.returncode == 0, ended.stderr
    return ended


def first_agents(folder, **environment):
    """Its fingerprint, in a process of its own."""
    program = (
        "import json, mine\nfrom aaf_desktop.exploring.fingerprints.of_code import fingerprint_of\n"
        "print(json.dumps(fingerprint_of(mine.first)))"
    )
    return json.loads(python(folder, "-c", program, **environment).stdout)


def explore(folder, *options, **environment):
    """The calls that it made, and what it said."""
    (folder / "calls").write_text("")
    command = "-m", "aaf_desktop", "explore", "-i", "texts.txt", "--pipeline", "p.yaml", *options
    said = python(folder, *command, **environment).stderr
    return sorted((folder / "calls").read_text().split()), " ".join(said.split())


def test_seeds_checkouts_keys_comments_and_other_agents_leave_it_as_it_was(project, tmp_path):
    moved = shutil.copytree(project, tmp_path / "far" / "away")
    edit(moved / "mine.py", "def make(size):", "# A factory.\n\ndef make(size):  # of agents")
    edit(moved / "mine.py", '"thanks"', '"cheers"')
    edit(moved / "mine.py", 'note("second")', "pass")
    before = first_agents(project, PYTHONHASHSEED="1", SOME_KEY="old")
    assert first_agents(moved, PYTHONHASHSEED="2", SOME_KEY="new") == before


@pytest.mark.parametrize(
    ("file", "old", "new", "part"),
    [
        ("mine.py", '"please"', '"now"', "PROMPT in mine.py"),
        ("mine.py", '"small"', '"large"', "the settings"),
        ("mine.py", "{self.model} {text}", "{text} {self.model}", "Client.ask in mine.py"),
        ("mine.py", "{GREETING} {text}", "{text} {GREETING}", "polite in mine.py"),
        ("mine.py", "[a-z]", "[a-y]", "WORD in mine.py"),
        ("prompts.py", "Dear", "Hi", "GREETING in mine.py"),
        ("tones.py", "calm", "loud", "TONE in tones.py"),
        ("late.py", "Yours", "Bye", "ENDING in late.py"),
        ("setting_up.py", "plain", "rich", "setting_up.py"),
    ],
)
def test_an_edit_changes_the_part_that_names_it(project, file, old, new, part):
    before = first_agents(project)
    edit(project / file, old, new)
    assert part in changed_parts(before, first_agents(project))


def test_a_batch_and_its_cache_redo_only_what_changed_and_say_why_first(project, tmp_path):
    options = "-o", "runs.aafset", "--cache", "cache"
    both = ["first", "first", "second", "second"]
    assert explore(project, *options, PYTHONHASHSEED="1")[0] == both
    project = shutil.move(project, tmp_path / "moved")
    calls, said = explore(project, *options, "--workers", "2", PYTHONHASHSEED="2")
    assert not calls and "Kept 2 runs" in said
    edit(project / "p.yaml", "?", ".")
    calls, said = explore(project, *options)
    assert calls == ["second", "second"]
    assert 'Redoing 2 runs from before a change in the parameters of "second".' in said
    assert '"second" is asked again: its cached answers are from before a change in the par' in said
    edit(project / "prompts.py", "Dear", "Hi")
    assert explore(project, *options)[0] == both
    assert "Hi cat" in open_dataset(project / "runs.aafset")[0].path(0).result[0][0]
    assert explore(project, *options, "--fresh")[0] == both


def test_an_installed_agent_changes_with_any_file_of_its_package(tmp_path):
    package = tmp_path / "site-packages" / "mine"
    package.mkdir(parents=True)
    (package / "__init__.py").write_text("from .words import A\ndef first(text): return [A]")
    (package / "words.py").write_text("A = 'a'")
    before = first_agents(package.parent)
    edit(package / "words.py", "'a'", "'b'")
    assert changed_parts(before, first_agents(package.parent)) == ["the package mine"]


def test_a_program_is_asked_again_when_a_script_that_it_imports_changes(project):
    (project / "child.py").write_text("import sys, late\n")
    (project / "p.yaml").write_text("agents:\n- {command: python child.py, provides: a}")
    before = fingerprint_of(load_pipeline(project / "p.yaml").agents[0])
    edit(project / "tones.py", "calm", "loud")
    edit(project / "late.py", "Yours", "Bye")
    after = fingerprint_of(load_pipeline(project / "p.yaml").agents[0])
    assert changed_parts(before, after) == ["late.py"]


def answering(model, calls):
    def answer(text):
        calls.append(text)
        return [f"{model}: {text}"]

    return Pipeline([agent(answer)])


def test_agents_from_one_factory_have_their_own_answers_and_may_count_their_calls(tmp_path):
    calls = [], []
    small, large = answering("small", calls[0]), answering("large", calls[1])
    for pipeline, model in ((small, "small"), (large, "large"), (small, "small")):
        (done,) = explore_batch(
            [Text("a", "hi")], pipeline, Plan(), None, calls=CallSettings(cache=tmp_path)
        )
        assert done.best[0].result[0][0] == f"{model}: hi"
    assert calls == (["hi"], ["hi"])


class Model:
    def __init__(self, weights):
        self._weights = weights

    def score(self, value):
        return self._weights


@pytest.mark.parametrize(
    "make",
    [
        lambda n: partial(Model.score, Model(n)),
        lambda n: Model(np.eye(1, 5000, 2500 + n)).score,
        lambda n: Model(TfidfVectorizer(stop_words=["the"]).fit([f"the word{n}"])),
        lambda n: Model({"deep": [{n}]}),
        lambda n: lambda value, weight=n: weight,
    ],
)
def test_equal_objects_have_equal_fingerprints_and_others_do_not(make):
    assert fingerprint_of(make(1)) == fingerprint_of(make(1)) != fingerprint_of(make(2))


def test_a_network_counts_by_its_weights():
    torch = pytest.importorskip("torch", reason='needs the "reader" extra')

    def network(seed):
        torch.manual_seed(seed)
        return fingerprint_of(Model(torch.nn.Linear(3, 2).to(torch.bfloat16)))

    assert network(1) == network(1) != network(2)


def test_what_an_agent_declares_stands_for_it():
    first, second = Model(1), Model(2)
    first.depends_on = second.depends_on = {"the prompt": "a"}
    before = fingerprint_of(first)
    assert fingerprint_of(second) == before
    second.depends_on = {"the prompt": "b"}
    assert changed_parts(before, fingerprint_of(second)) == ["the prompt"]


def kept(folder, **options):
    pipeline = load_pipeline(model="none", **options)
    return explore_batch([Text("a", "Where is the cat?")], pipeline, Plan("none"), folder)[0].kept


def test_a_corpus_counts_by_its_words_and_not_by_its_place(tmp_path, caplog):
    def corpus(place, words):
        (tmp_path / place).mkdir(exist_ok=True)
        (tmp_path / place / "cats.txt").write_text(words)
        return kept(tmp_path / "runs", name="qa", reader="none", corpus=tmp_path / place)

    assert not corpus("here", "The cat is on the mat.")
    assert corpus("there", "The cat is on the mat.")
    assert not corpus("there", "The cat is in the hat.")
    assert "before a change in the corpus." in caplog.text


def test_ontologies_count_by_their_content(tmp_path, caplog):
    file = next(BUILT_IN.rglob("*.*l"))
    (tmp_path / "kind").mkdir()
    copy = tmp_path / "kind" / file.name
    copy.write_bytes(file.read_bytes())
    assert [kept(tmp_path / "runs", ontologies=copy.parent) for _ in range(2)] == [False, True]
    copy.write_bytes(file.read_bytes() + b"\n")
    assert not kept(tmp_path / "runs", ontologies=copy.parent)
    assert "before a change in the ontologies." in caplog.text
