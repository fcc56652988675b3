"""Exploring a corpus's sentences, and saving and scoring what comes of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from aaf_desktop.agents.language.assembly import LanguageAgents
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet, step
from aaf_desktop.basics.result_table import Table
from aaf_desktop.basics.words import counted
from aaf_desktop.exploring.explorer import explore
from aaf_desktop.exploring.plan import DEFAULT_BUDGET, Plan
from aaf_desktop.files.decoding import stem_of
from aaf_desktop.files.outputs import FOLDER, check_outputs, marked_kind
from aaf_desktop.lab.senses.comparison import compare
from aaf_desktop.lab.senses.corpus import key_beside, read_corpus, read_key, write_key
from aaf_desktop.lab.senses.decisions import SenseDecision, decisions_of, nouns_of, verdicts_of
from aaf_desktop.lab.senses.held_out import digest_of, held_out_weights
from aaf_desktop.lab.tool import ToolResult
from aaf_desktop.stores.gold.judgment_forms import BESIDE_RUNS, load_judgments
from aaf_desktop.stores.gold.judgments_file import save_judgments
from aaf_desktop.stores.runs.run_files import run_file_name, save_run
from aaf_desktop.trees.gold.judgments import Judgments, Subject, Verdict, combined, key_of
from aaf_desktop.trees.text_ids import TextKey

_PREDICTIONS = _GREEDY, _EXPLORED = "greedy.key", "explored.key"
_KEY_FILE = marked_kind("a file of predicted senses", rb"\A\S+ \S+%\S+\n")


def evaluate_senses(
    corpus: Path,
    key_file: Path | None = None,
    *,
    predictions: Path | None = None,
    runs: Path | None = None,
    budget: int | None = None,
    model: Path | None = None,
    reader: str | None = None,
    force: bool = False,
    progress: Progress = quiet,
) -> ToolResult:
    """Explore each sentence with `beam`. The key only scores; without one, nothing is scored.

    A sentence that the sense weights were fitted on gets those fitted without its document.
    """
    budget = budget or DEFAULT_BUDGET
    plan, sentences = Plan("beam", budget=budget), read_corpus(corpus)
    key_file = key_file or key_beside(corpus)
    key = read_key(key_file, sentences) if key_file else {}
    if not (key or predictions or runs):
        remedy = "Name its key file, or a folder for the predictions."
        raise AafError("no key lies beside this corpus", file=corpus, remedy=remedy)
    key_files = [(predictions / name, _KEY_FILE) for name in _PREDICTIONS] if predictions else []
    outputs = [(predictions, FOLDER), (runs, FOLDER), *key_files]
    check_outputs(outputs, [corpus, key_file], force=force)
    earlier = [load_judgments(runs / BESIDE_RUNS)] if runs and (runs / BESIDE_RUNS).exists() else []
    language = LanguageAgents(model=model, reader=reader, progress=progress)
    name = stem_of(corpus).removesuffix(".data")
    held_out = held_out_weights(language.evidence)
    weights = [held_out.get(digest_of(sentence.text)) for sentence in sentences]
    decided: list[list[SenseDecision]] = []
    gold: dict[TextKey, dict[Subject, Verdict]] = {}
    for position, sentence in enumerate(sentences):
        report = step(progress, "Exploring the sentences", position, len(sentences))
        pipeline = language.pipeline(nouns_of(sentence), weights[position])
        run = explore(
            sentence.text, pipeline, plan, text_id=f"{name}.{sentence.id}", progress=report
        )
        decided.append(decisions_of(sentence, run, language.rating))
        if runs:
            save_run(run, runs / run_file_name(run))
            gold.setdefault(key_of(run), {}).update(verdicts_of(sentence, run, key))
    if predictions:
        _write_predictions(decided, predictions)
    if runs and key:
        labels = Judgments(gold, f"The senses were labelled by the makers of the corpus {name}.")
        save_judgments(combined([*earlier, labels]), runs / BESIDE_RUNS)
    nouns, known = sum(map(len, decided)), len(weights) - weights.count(None)
    data = {"corpus": name, "sentences": len(sentences), "nouns": nouns, "held_out": known}
    data |= {"model": language.model, "reader": language.reader}
    data |= {"strategy": "beam", "budget": budget, "rating": language.rating.name}
    setting = f"beam with a budget of {budget:,} paths, rated by {language.rating.name}, with "
    setting = f"Explored by {setting}{language.models or 'WordNet alone'}."
    if known:
        setting += (
            f" Held out: the sense agent learned from {counted(known, 'sentence')} of these, so"
            " each has weights that were fitted without its document."
        )
    if key:
        comparison = compare(decided, key)
        return ToolResult(comparison.tables(setting), data | asdict(comparison))
    note = f"{setting} There is no key, so nothing is scored."
    table = Table("senses", "Senses", ["Sentences", "Nouns"], [[len(sentences), nouns]], note)
    return ToolResult([table], data)


def _write_predictions(sentences: Sequence[Sequence[SenseDecision]], folder: Path) -> None:
    answered = [decision for sentence in sentences for decision in sentence if decision.offered]
    write_key(folder / _GREEDY, {decision.id: decision.greedy for decision in answered})
    write_key(folder / _EXPLORED, {decision.id: decision.explored for decision in answered})
