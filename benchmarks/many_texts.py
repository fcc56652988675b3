"""Data sets of 100,000 texts and more, against what a user would write."""

from __future__ import annotations

import json
import math
import random
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from aaf_desktop import open_dataset
from aaf_desktop.trees.gold.judgments import Verdict, subject
from aaf_desktop.window_state.judging import EditHistory
from benchmarks.measuring import AAF, MIB, SHARED, Command, Line, in_turn, module, run, timed

_TEXTS = 100_000
_QUERIES = _DOCUMENTS = 1000
_WER = ("--metric", "wer")


def lists_of(folder: Path, texts: int) -> tuple[Path, Path]:
    own = folder / f"lists-{texts}"
    if not own.exists():
        run(
            [
                sys.executable,
                SHARED / "tools/make_nbest_table.py",
                "--texts",
                str(texts),
                "--output",
                own,
            ]
        )
    return own / "lists.csv", own / "references.csv"


def _commands(folder: Path, texts: int) -> dict[str, Command]:
    """In an order in which each finds what it needs. Importing starts from no file."""
    lists, references = lists_of(folder, texts)
    source, data = (lists, "--references", references), lists.with_name("data.aafset")
    data.unlink(missing_ok=True)
    shutil.rmtree(lists.with_name("report"), ignore_errors=True)
    return {
        "diagnose the CSV": [*AAF, "diagnose", *source, *_WER, "--json"],
        "import": [*AAF, "import", *source, "-o", data],
        "diagnose": [*AAF, "diagnose", data, *_WER, "--json"],
        "ranks": [*AAF, "ranks", data, *_WER],
        "report": [*AAF, "report", data, *_WER, "-o", lists.with_name("report")],
    }


def lists(folder: Path) -> Iterator[Line]:
    files, commands = lists_of(folder, _TEXTS), _commands(folder, _TEXTS)
    baselines = [module("baselines", name, *files) for name in ("script", "floor")]
    data = files[0].with_name("data.aafset")
    script, floor, source, imported, stored, ranks, report = in_turn(
        [*baselines, *commands.values()],
        rounds=2,
        before_round=lambda: data.unlink(missing_ok=True),
    )
    for cost in (source, stored):
        found = json.loads(cost.output)
        assert (
            [found["greedy"], found["best"]]
            == json.loads(script.output)
            == json.loads(floor.output)
        )
    yield timed("`diagnose` on the CSV of 100,000 10-best lists", source, script, "the script", 0.5)
    yield timed("The same", source, floor, "the floor", 2)
    yield Line(
        "Its peak memory", f"{source.memory / MIB:.0f} MiB", "–", source.memory / 1e9, 1, unit="GB"
    )
    yield timed("`import` to `.aafset`", imported, script, "the script", 0.5)
    size, table = data.stat().st_size, files[0].stat().st_size
    yield Line(
        "Its size", f"{size / MIB:.0f} MiB", f"the CSV: {table / MIB:.0f} MiB", size / table, 1
    )
    yield timed("`diagnose` on the `.aafset`", stored, script, "the script", 0.2)
    yield timed("`ranks` on it", ranks, script, "the script", 1)
    yield timed("`report` on it", report, script, "the script", 1)


def trec_files(folder: Path) -> tuple[Path, Path]:
    """A made-up run with ties, and graded judgments on a twentieth of its documents and more."""
    ranking, qrels, draw = folder / "made-up.run", folder / "made-up.qrels", random.Random(0)
    with ranking.open("w") as ranked, qrels.open("w") as judged:
        for query in range(_QUERIES):
            documents = draw.sample(range(9_000_000), _DOCUMENTS + 10)
            scores = sorted((draw.gauss(10, 2) for _ in range(_DOCUMENTS)), reverse=True)
            for rank, (document, score) in enumerate(zip(documents, scores, strict=False), 1):
                ranked.write(f"{query} Q0 doc{document} {rank} {score:.4f} made-up\n")
            for document in {*documents[:20:2], *draw.sample(documents, 50), *documents[-10:]}:
                judged.write(f"{query} 0 doc{document} {draw.choice([0, 0, 1, 2, 3])}\n")
    return ranking, qrels


def rankings(folder: Path) -> Iterator[Line]:
    ranking, qrels = trec_files(folder)
    diagnose = [*AAF, "diagnose", ranking, "--references", qrels, "--metric", "ndcg@10", "--json"]
    ours, theirs = in_turn([diagnose, module("baselines", "ndcg", ranking, qrels)], rounds=5)
    assert math.isclose(json.loads(ours.output)["greedy"], json.loads(theirs.output)[0])
    yield timed("`diagnose`, nDCG@10 of 1,000 × 1,000 documents", ours, theirs, "ir_measures", 1)


def _all_commands(folder: Path, texts: int) -> dict[str, Command]:
    own = lists_of(folder, texts)[0].parent
    data = own / "data.aafset"
    return _commands(folder, texts) | {
        "score": [*AAF, "score", data],
        "compare": [*AAF, "compare", data, data, *_WER],
        "export": [*AAF, "export", data, "-o", own / "chosen.csv"],
        "learn": [*AAF, "learn", data, *_WER, "-o", own / "rating.json"],
    }


def growth(folder: Path) -> Iterator[Line]:
    small, large = _all_commands(folder, _TEXTS // 10), _all_commands(folder, _TEXTS)
    costs = {name: in_turn([small[name], large[name]], rounds=1) for name in small}
    for what, field in (("time", "seconds"), ("memory", "memory")):
        ratios = {name: getattr(b, field) / getattr(a, field) for name, (a, b) in costs.items()}
        each = ", ".join(f"{name} {ratio:.1f}" for name, ratio in ratios.items())
        yield Line(f"Ten times the lists: {what}", each, "10,000 lists", max(ratios.values()), 12)


def limit(folder: Path) -> Iterator[Line]:
    """The most texts that are read, against a tenth of them."""
    small, large = _commands(folder, _TEXTS), _commands(folder, 10 * _TEXTS)
    for name in ("import", "diagnose"):
        tenth, whole = in_turn([small[name], large[name]], rounds=1)
        work = f"`{name}`, a million lists ({whole.memory / 1e9:.1f} GB of memory)"
        yield timed(work, whole, tenth, "100,000", 12)


def questions(folder: Path) -> Iterator[Line]:
    """A batch that saves each question's gold with its run."""
    data, runs = SHARED / "reference/qa/squad/xquad.en.json", folder / "answers"
    batch = [*AAF, "evaluate", "answers", data, "--reader", "none", "--model", "none", "--runs"]
    few, many = in_turn(
        [[*batch, runs / str(count), "--limit", str(count)] for count in (100, 1000)],
        before_round=lambda: shutil.rmtree(runs, ignore_errors=True),
    )
    yield timed("A batch of 1,000 questions, saved with their gold", many, few, "100", 12)


def _judgment_milliseconds(folder: Path, texts: int, suffix: str) -> float:
    table, data = folder / f"labelled-{texts}.csv", folder / f"labelled-{texts}{suffix}"
    rows = (f"t{n},word,v{n}-{k},{int(k == n % 6)}\n" for n in range(texts) for k in range(6))
    table.write_text("text_id,layer,value,correct\n" + "".join(rows))
    run([*AAF, "import", table, "-o", data])
    dataset, history, times = open_dataset(data), EditHistory(), []
    for position in range(21):
        about = subject(0, None, f"v{dataset.ids[position][1:]}-0")
        began = time.perf_counter()
        history.judge(dataset, position, [about], Verdict.CORRECT).applied_to(dataset.judgments)
        times.append(1000 * (time.perf_counter() - began))
    return median(times)


def judging(folder: Path) -> Iterator[Line]:
    """Storing one judgment beside many others, which the window does on its own thread."""
    for kind, suffix in (("`.aafset`", ".aafset"), ("folder", "")):
        few, many = (_judgment_milliseconds(folder, texts, suffix) for texts in (1000, 20_000))
        work, baseline = f"One judgment among 120,000, {kind}", f"6,000: {few:.1f} ms"
        yield Line(work, f"{many / few:.1f} ×", baseline, many, 100, unit="ms")
