"""The options that all commands share for reading data and its gold, declared once."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass
from enum import StrEnum
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.words import keyword
from aaf_desktop.cli.console import say

if TYPE_CHECKING:
    from aaf_desktop.metrics.metric_catalog import GivenMetric
    from aaf_desktop.sources.source_format import ReadOptions
    from aaf_desktop.trees.dataset import Dataset

_SOURCE, _GOLD = "Reading a source file", "Gold"

DataPaths = Annotated[
    list[Path],
    Argument(metavar="DATA", help="A data set, a folder or files of runs, or a source file."),
]
LayerOption = Annotated[
    str | None,
    Option(metavar="NAME", help="The layer to judge. By default, each path's last node."),
]
MetricOption = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="accuracy, wer, cer, bleu, chrf, em, token-f1, f1, precision, grade, map, mrr, "
        "ndcg@K, p@K, recall@K, or module:function. By default, the field's.",
    ),
]
NormaliseFlag = Annotated[
    bool,
    Option(
        "--normalise",
        "--normalize",
        help="Compare without case and punctuation.",
        rich_help_panel=_GOLD,
    ),
]
GroupOption = Annotated[
    str | None,
    Option(
        metavar="COLUMN",
        help='Texts that belong together in intervals, tests and folds, or "none". By default, by '
        "a column such as speaker.",
    ),
]
WhereOption = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN=VALUE",
        help="Only the texts with this value, in a column of theirs or in tag, outcome, text, "
        "length or reference. Repeat it to combine; values of one column are alternatives.",
    ),
]
SeedOption = Annotated[int, Option(min=0, help="For resampling and folds.")]


class RatherClasses(StrEnum):
    STRICT = "strict"
    LENIENT = "lenient"
    HALF = "half"


MappingOption = Annotated[
    RatherClasses,
    Option(
        case_sensitive=False,
        help="The RATHER classes count for nothing, in full or half.",
        rich_help_panel=_GOLD,
    ),
]


def pairs(
    settings: Sequence[str] | None,
    form: str,
    split: Callable[[str, str], tuple[str, str, str]] = str.rpartition,
) -> dict[str, str]:
    """A layer's name may hold "=", and so may a path."""
    for setting in settings or []:
        if "=" not in setting:
            raise AafError(f'"{setting}" must have the form {form}')
    return dict(split(setting, "=")[::2] for setting in settings or [])


def conditions(where: Sequence[str] | None) -> dict[str, list[str]]:
    """A value may hold "=" itself."""
    values: dict[str, list[str]] = {}
    for condition in where or ():
        column, equals, value = condition.partition("=")
        if not equals:
            raise AafError(f'"{condition}" must have the form COLUMN=VALUE')
        values.setdefault(keyword(column), []).append(value)
    return values


def only_where(dataset: Dataset, where: Sequence[str] | None, **measured_by: Any) -> Dataset:
    """The keywords are those of `select_texts`."""
    if not where:
        return dataset
    from aaf_desktop.api.selecting import select_texts

    selected = select_texts(dataset, conditions(where), **measured_by)
    say(str(selected.selection))
    return selected


@dataclass(frozen=True)
class SourceOptions:
    format: Annotated[
        str | None,
        Option(metavar="NAME", help="By default, what the content shows.", rich_help_panel=_SOURCE),
    ] = None
    column: Annotated[
        list[str] | None,
        Option(
            metavar="FIELD=COLUMN",
            help="The column, JSON key or path of a field: value, answer, confidence, reference, "
            "correct, text_id, records and others.",
            rich_help_panel=_SOURCE,
        ),
    ] = None
    scale: Annotated[
        list[str] | None,
        Option(
            metavar="LAYER=SCALE",
            help="probability, log-probability, cost, score or sample.",
            rich_help_panel=_SOURCE,
        ),
    ] = None
    answer: Annotated[
        str | None,
        Option(
            metavar="RULE",
            help="The part of a value that is compared and voted on: boxed, last-number, letter, "
            "math, whole, regex:PATTERN or module:function. By default, what the data shows.",
            rich_help_panel=_SOURCE,
        ),
    ] = None
    texts: Annotated[
        Path | None,
        Option(
            "--texts",
            "--topics",
            metavar="FILE",
            help='The words of the texts: a line each, "id words" lines, a table or JSON.',
            rich_help_panel=_SOURCE,
        ),
    ] = None
    sheet: Annotated[
        str | None,
        Option(metavar="NAME", help="Of a workbook with several.", rich_help_panel=_SOURCE),
    ] = None
    keep_subwords: Annotated[
        bool,
        Option("--keep-subwords", help='Do not join at "@@ " and "▁".', rich_help_panel=_SOURCE),
    ] = False
    collection: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="The words of a TREC run's documents.", rich_help_panel=_SOURCE
        ),
    ] = None
    lines_per_text: Annotated[
        int | None,
        Option(
            metavar="N",
            min=1,
            help="Read plain lines as hypotheses, N for each text.",
            rich_help_panel=_SOURCE,
        ),
    ] = None
    pool: Annotated[
        bool,
        Option(
            "--pool", help="Files that share a text hold samples of it.", rich_help_panel=_SOURCE
        ),
    ] = False

    @property
    def files(self) -> list[Path | None]:
        return [self.texts, self.collection]

    def read_options(self) -> ReadOptions:
        from aaf_desktop.sources.source_format import ReadOptions

        return ReadOptions(
            format=self.format,
            collection=self.collection,
            columns=pairs(self.column, "FIELD=COLUMN", split=str.partition),
            pool=self.pool,
            scales=pairs(self.scale, "LAYER=SCALE"),
            answer=self.answer,
            texts=self.texts,
            sheet=self.sheet,
            lines_per_text=self.lines_per_text,
            keep_subwords=self.keep_subwords,
        )

    def open(self, paths: Sequence[Path], progress: Progress) -> Dataset:
        from aaf_desktop.importing.opening import open_paths

        return open_paths(paths, self.read_options(), progress)


@dataclass(frozen=True)
class MetricOptions:
    metric: MetricOption = None
    tokeniser: Annotated[
        str | None,
        Option(
            "--tokenise",
            "--tokenize",
            metavar="NAME",
            help="Sacrebleu's tokeniser for BLEU. By default, what the references' script needs.",
        ),
    ] = None
    relevance_level: Annotated[
        float | None,
        Option(metavar="GRADE", help="The least grade that a ranking metric takes as relevant."),
    ] = None

    def for_runs(self, dataset: Dataset) -> GivenMetric | None:
        """None leaves the metric to its default."""
        from aaf_desktop.measuring.defaults import metric_for
        from aaf_desktop.metrics.metric_catalog import find_metric

        if not (self.tokeniser or self.relevance_level):
            return self.metric
        named = self.metric or metric_for(dataset, None, None)
        return find_metric(named, tokeniser=self.tokeniser, relevance_level=self.relevance_level)


@dataclass(frozen=True)
class ReferenceOptions:
    references: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help='The right values: a table, "id words" lines, a line per text, JSON or qrels. '
            "Repeat it for alternatives.",
            rich_help_panel=_GOLD,
        ),
    ] = None
    reference_column: Annotated[
        list[str] | None,
        Option(
            metavar="LAYER=COLUMN",
            help="The column with a layer's references.",
            rich_help_panel=_GOLD,
        ),
    ] = None

    @property
    def columns(self) -> dict[str, str]:
        return pairs(self.reference_column, "LAYER=COLUMN")


@dataclass(frozen=True)
class GoldOptions(ReferenceOptions):
    gold: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help="Judgments: ours, EAGLE's or a table. By default, those kept with the runs.",
            rich_help_panel=_GOLD,
        ),
    ] = None

    @property
    def files(self) -> list[Path | None]:
        return [*(self.references or ()), self.gold]

    def apply(self, dataset: Dataset, layer: str | None = None) -> Dataset:
        from aaf_desktop.importing.attaching_gold import with_gold

        return with_gold(dataset, self.references, self.gold, layer=layer, columns=self.columns)


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options as one parameter. Typer sees each of its fields."""
    own = inspect.signature(command, eval_str=True).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)
    }
    shared = {name: inspect.signature(kind).parameters for name, kind in groups.items()}
    declared: dict[str, Any] = {}
    for kind in groups.values():
        for base in kind.__mro__:
            declared |= inspect.get_annotations(base, eval_str=True)
    parameters = [p for name, p in own.items() if name not in groups]
    parameters += [
        p.replace(annotation=declared[n]) for own in shared.values() for n, p in own.items()
    ]

    @wraps(command)
    def call(**given: Any) -> None:
        built = {name: groups[name](**{n: given.pop(n) for n in shared[name]}) for name in groups}
        command(**given, **built)

    by_name = [p.replace(kind=p.KEYWORD_ONLY) for p in parameters]
    call.__signature__ = inspect.Signature(by_name)  # type: ignore[attr-defined]
    call.__annotations__ = {p.name: p.annotation for p in by_name}
    return call
