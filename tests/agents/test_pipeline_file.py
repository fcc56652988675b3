import json
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given

from aaf_desktop import AafError, Plan, explore, load_pipeline, load_run, rated_paths
from aaf_desktop.exploring.calls import pool
from aaf_desktop.ratings.rating_catalog import default_rating
from aaf_desktop.trees.dataset import block_of
from tests.mutations import damaged

FROZEN = Path(__file__).parents[1] / "frozen"
CODE = '''
from pathlib import Path
from aaf_desktop import agent

def note(line):
    with (Path(__file__).parent / "calls").open("a") as calls:
        print(line, file=calls)
    return (Path(__file__).parent / "calls").read_text().split().count(line)

@agent
def words(text, *, most=9):
    note("words")
    return {word: len(word) for word in text.split()[:most]}

class Echo:
    requires, provides = ["words"], "echo"
    def __init__(self, times=1, flaky=False):
        self.times, self.flaky = times, flaky
    def __call__(self, words):
        if note(words.value) < 2 and self.flaky:
            raise TimeoutError("busy")
        return {words.value * self.times: 1}

def worst(sets):
    yield [s.hypotheses[-1] for s in sets]

def shortest(run):
    """Prefers short results."""
    return [-len(run.path(n).result[1][0]) for n in range(run.path_count)]
'''
CHILD = """
import json, sys, time
for line in sys.stdin:
    word = json.loads(line)["words"][0]["value"]
    if word == "slow":
        time.sleep(60)
    if word == "die":
        sys.exit("out of memory")
    answers = {"chat": "hello", "sorry": json.dumps({"error": "no luck"}), "odd": "[]"}
    print(answers.get(word) or json.dumps({"hypotheses": {word.upper(): 0.5}}), flush=True)
"""
TWO = "agents:\n- mine:words\n- agent: mine.py:Echo\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "mine.py").write_text(CODE)
    (tmp_path / "child.py").write_text(CHILD)

    def pipeline_file(text):
        (tmp_path / "p.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / "p.yaml"

    return pipeline_file


def results(run):
    return [run.path(n).result[-1] for n in range(run.path_count)]


def calls(folder):
    return len((folder / "calls").read_text().split())


def test_a_pipeline_file_of_version_1_sets_parameters_strategy_and_rating(write):
    pipeline = load_pipeline(write((FROZEN / "pipeline-1.yaml").read_text()))
    run = explore("a bb ccc dddd", pipeline)
    assert results(run) == [["cccccc"], ["bbbb"]]
    assert (run.provenance.strategy, default_rating(block_of(run)).name) == ("custom", "ADD-MIN")
    assert explore("a bb ccc dddd", pipeline, Plan("none")).path_count == 1


def test_a_strategy_and_a_rating_plug_in_and_opening_the_run_runs_neither(write, aaf, tmp_path):
    own = write(TWO.replace("- mine:words", "- {agent: 'mine:words', strategy: 'mine:worst'}"))
    assert results(explore("a bb", load_pipeline(own))) == [["a"]]
    path = write(f"rating: mine:shortest\n{TWO}")
    (done,) = aaf("explore", "a bb", "--pipeline", path, "-o", tmp_path, "--json").json
    assert done["best"][0]["result"] == [["a"], ["a"]]
    assert next(rated_paths(load_run(done["file"]))).function == "ADD-AVERAGE"


def test_an_agent_and_a_rating_are_found_through_entry_points(write, tmp_path, monkeypatch, aaf):
    (tmp_path / "extra-1.dist-info").mkdir()
    (tmp_path / "extra-1.dist-info" / "METADATA").write_text("Name: extra\nVersion: 1\n")
    (tmp_path / "extra-1.dist-info" / "entry_points.txt").write_text(
        "[aaf.agents]\nsplitter = mine:words\n[aaf.ratings]\nbrief = mine:shortest\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "mine", raising=False)
    path = write(TWO.replace("mine:words", "splitter"))
    assert aaf("explore", "a bb", "--pipeline", path, "-o", tmp_path / "r.json").code == 0
    assert aaf("rate", tmp_path / "r.json", "--rating", "brief", "--json").json[0]["result"][0] == [
        "a"
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("agents:\n- mine:wrds", 'line 2: mine.py has no "wrds". Did you mean "words"'),
        ("agents:\n- agnt: mine:words", 'line 2: there is no key "agnt". Did you mean "agent"'),
        (
            TWO + "  parameters:\n    tims: 2",
            'line 5: there is no parameter "tims". Did you mean "times"',
        ),
        (TWO + "  strategy: {name: top-x, x: 0}", 'line 4: "x" must be a whole number'),
        ("agents:\n- mine:Echo", 'requires "words", which no agent provides'),
        ("agents:\n- nowhere:thing", 'line 2: "nowhere:thing" cannot be loaded'),
        ("agents: [", "line 1: this is not valid YAML"),
    ],
)
def test_a_mistake_is_reported_with_its_line(write, text, message):
    with pytest.raises(AafError, match=rf"p\.yaml.*{message}"):
        load_pipeline(write(text))


@given(data=damaged((FROZEN / "pipeline-1.yaml").read_bytes()))
def test_a_damaged_pipeline_file_gives_a_pipeline_or_our_error(write, data):
    with suppress(AafError):
        assert load_pipeline(write(data)).layers


def with_child(write, command=None, timeout=60):
    command = json.dumps(command or [sys.executable, "child.py"])
    step = f"- command: {command}\n  requires: words\n  provides: loud\n  timeout: {timeout}"
    return load_pipeline(write(f"agents:\n- mine:words\n{step}"))


def test_a_child_process_serves_as_an_agent(write):
    assert results(explore("né yes", with_child(write))) == [["YES"], ["NÉ"]]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("die", r"ended without an answer \(code 1\): out of memory"),
        ("chat", 'printed "hello", which is not JSON'),
        ("sorry", "reported: no luck"),
        ("odd", 'not an object with "hypotheses"'),
    ],
)
def test_a_childs_failure_is_explained_and_the_next_text_works(write, word, message):
    pipeline = with_child(write)
    with pytest.raises(AafError, match=f'"loud" failed on "{word}".*{message}'):
        explore(word, pipeline)
    assert results(explore("fine", pipeline)) == [["FINE"]]


def test_a_child_that_reads_a_windows_code_page_gets_the_right_letters(write, tmp_path):
    pipeline = with_child(write)
    (tmp_path / "child.py").write_text(
        "import json, sys\nsys.stdin.reconfigure(encoding='cp1252')\nfor line in sys.stdin:\n"
        "    value = list(json.loads(line).values())[0][0]['value']\n"
        "    print(json.dumps({'hypotheses': [[value, 1]]}), flush=True)"
    )
    assert results(explore("né🙂", pipeline)) == [["né🙂"]]


def test_a_child_that_hangs_or_is_missing_is_explained(write):
    with pytest.raises(AafError, match=r"no answer within 0\.3 s"):
        explore("slow", with_child(write, timeout=0.3))
    with pytest.raises(AafError, match='"no-such-program" cannot be started'):
        explore("a", with_child(write, ["no-such-program"]))


def test_the_cache_spares_calls_across_a_cap_until_the_agent_changes(write, aaf, tmp_path):
    command = ["explore", "a bb ccc", "--pipeline", write(TWO), "--cache", tmp_path / "cache"]
    capped = aaf(*command, "--max-calls", 3)
    assert (capped.code, calls(tmp_path)) == (2, 3)
    assert "limit of 3 calls is used up" in capped.err
    assert (aaf(*command, "--max-calls", 1).code, calls(tmp_path)) == (0, 4)
    write(TWO + "  parameters: {times: 2}")
    assert aaf(*command, "--json").json[0]["best"][0]["result"][1] == ["cccccc"]
    assert calls(tmp_path) == 7


def test_a_failed_call_is_retried(write, aaf, monkeypatch):
    monkeypatch.setattr(pool, "_FIRST_PAUSE", 0)
    path = write(TWO + "  parameters: {flaky: true}")
    assert "TimeoutError: busy" in aaf("explore", "one", "--pipeline", path).err
    assert aaf("explore", "two", "--pipeline", path, "--retries", 1).code == 0


def test_the_cache_tells_private_settings_large_arrays_and_edited_scripts_apart(
    write, aaf, tmp_path
):
    (tmp_path / "more.py").write_text(
        "import numpy\n"
        "def vector(text):\n"
        "    print('loading')\n"
        "    return numpy.eye(1, 2000, 900 + len(text))[0]\n"
        "class Peak:\n"
        "    requires, provides = ['vector'], 'words'\n"
        "    def __init__(self, unit): self._unit = unit\n"
        "    def __call__(self, vector): return [f'{vector.argmax()}{self._unit}']\n"
    )

    def last(text, unit):
        command = json.dumps([sys.executable, "child.py"])
        path = write(
            "agents:\n- {agent: 'more:vector', plain: true}\n"
            f"- {{agent: 'more:Peak', parameters: {{unit: {unit}}}}}\n"
            f"- {{command: {command}, requires: words, provides: loud}}"
        )
        done = aaf("explore", text, "--pipeline", path, "--cache", tmp_path / "c", "--json")
        return done.json[0]["best"][0]["result"][-1][0]

    assert [last("a", "m"), last("ab", "m"), last("a", "km")] == ["901M", "902M", "901KM"]
    (tmp_path / "child.py").write_text(CHILD.replace("upper", "lower"))
    assert last("a", "m") == "901m"


def test_a_child_that_answers_twice_is_refused(write, tmp_path):
    pipeline = with_child(write)
    (tmp_path / "child.py").write_text(
        "import sys\nfor line in sys.stdin: print('{\"hypotheses\": []}\\n' * 2, flush=True)"
    )
    with pytest.raises(AafError, match="printed a line unasked"):
        explore(" ".join("abcdefghi"), pipeline)
