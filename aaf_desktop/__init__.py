"""AAF Desktop: explore, inspect, classify and measure the hypothesis trees of NLP pipelines.

What this module exports is the public API. Names are imported when they are first used, so that
the window and `aaf --help` need not wait for them.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from aaf_desktop.model.version import __version__ as __version__

if TYPE_CHECKING:
    from aaf_desktop.agents.catalog import load_pipeline as load_pipeline
    from aaf_desktop.agents.second_opinions.adding import AddedScore as AddedScore
    from aaf_desktop.agents.second_opinions.adding import add_score as add_score
    from aaf_desktop.analysis.comparison import Comparison as Comparison
    from aaf_desktop.analysis.comparison import Estimate as Estimate
    from aaf_desktop.analysis.conclusion import Conclusion as Conclusion
    from aaf_desktop.analysis.criterion import Criterion as Criterion
    from aaf_desktop.analysis.diagnosis import Diagnosis as Diagnosis
    from aaf_desktop.analysis.diagnosis import TextOutcome as TextOutcome
    from aaf_desktop.analysis.metrics import Metric as Metric
    from aaf_desktop.analysis.paths import RatedPath as RatedPath
    from aaf_desktop.analysis.ratings import Rating as Rating
    from aaf_desktop.analysis.scores import LayerScores as LayerScores
    from aaf_desktop.analysis.scores import Score as Score
    from aaf_desktop.analysis.systems import SystemComparison as SystemComparison
    from aaf_desktop.engine.agent import NoHypotheses as NoHypotheses
    from aaf_desktop.engine.agent import agent as agent
    from aaf_desktop.engine.comparing import compare as compare
    from aaf_desktop.engine.diagnosing import diagnose as diagnose
    from aaf_desktop.engine.explorer import explore as explore
    from aaf_desktop.engine.importing import import_hypotheses as import_hypotheses
    from aaf_desktop.engine.learning import LearningResult as LearningResult
    from aaf_desktop.engine.learning import learn as learn
    from aaf_desktop.engine.opening import open_dataset as open_dataset
    from aaf_desktop.engine.pipeline import Pipeline as Pipeline
    from aaf_desktop.engine.plan import Plan as Plan
    from aaf_desktop.engine.saved_ratings import find_rating as find_rating
    from aaf_desktop.engine.selector import Strategy as Strategy
    from aaf_desktop.engine.single_runs import rated_paths as rated_paths
    from aaf_desktop.engine.single_runs import score_run as score_run
    from aaf_desktop.files.formats.record import Format as Format
    from aaf_desktop.files.formats.record import ReadOptions as ReadOptions
    from aaf_desktop.files.judgments import load_judgments as load_judgments
    from aaf_desktop.files.runs import load_run as load_run
    from aaf_desktop.files.runs import save_run as save_run
    from aaf_desktop.files.text import numbered_lines as numbered_lines
    from aaf_desktop.learning.rating import LearnedRating as LearnedRating
    from aaf_desktop.model.coverage import GoldCoverage as GoldCoverage
    from aaf_desktop.model.dataset import Dataset as Dataset
    from aaf_desktop.model.errors import AafError as AafError
    from aaf_desktop.model.hypothesis import Hypothesis as Hypothesis
    from aaf_desktop.model.hypothesis import HypothesisSet as HypothesisSet
    from aaf_desktop.model.judgments import Judgment as Judgment
    from aaf_desktop.model.judgments import Judgments as Judgments
    from aaf_desktop.model.judgments import Subject as Subject
    from aaf_desktop.model.judgments import Verdict as Verdict
    from aaf_desktop.model.progress import Progress as Progress
    from aaf_desktop.model.references import References as References
    from aaf_desktop.model.rows import HypothesisRows as HypothesisRows
    from aaf_desktop.model.rows import RowCollector as RowCollector
    from aaf_desktop.model.run import Entry as Entry
    from aaf_desktop.model.run import Layer as Layer
    from aaf_desktop.model.run import Provenance as Provenance
    from aaf_desktop.model.run import Run as Run
    from aaf_desktop.model.run import RunPath as RunPath
    from aaf_desktop.model.table import Table as Table
    from aaf_desktop.report.writer import write_report as write_report

_HOMES = {
    "AafError": "model.errors",
    "AddedScore": "agents.second_opinions.adding",
    "Comparison": "analysis.comparison",
    "Conclusion": "analysis.conclusion",
    "Criterion": "analysis.criterion",
    "Dataset": "model.dataset",
    "Diagnosis": "analysis.diagnosis",
    "Entry": "model.run",
    "Estimate": "analysis.comparison",
    "Format": "files.formats.record",
    "GoldCoverage": "model.coverage",
    "Hypothesis": "model.hypothesis",
    "HypothesisRows": "model.rows",
    "HypothesisSet": "model.hypothesis",
    "Judgment": "model.judgments",
    "Judgments": "model.judgments",
    "Layer": "model.run",
    "LayerScores": "analysis.scores",
    "LearnedRating": "learning.rating",
    "LearningResult": "engine.learning",
    "Metric": "analysis.metrics",
    "NoHypotheses": "engine.agent",
    "Pipeline": "engine.pipeline",
    "Plan": "engine.plan",
    "Progress": "model.progress",
    "Provenance": "model.run",
    "RatedPath": "analysis.paths",
    "Rating": "analysis.ratings",
    "ReadOptions": "files.formats.record",
    "References": "model.references",
    "RowCollector": "model.rows",
    "Run": "model.run",
    "RunPath": "model.run",
    "Score": "analysis.scores",
    "Strategy": "engine.selector",
    "Subject": "model.judgments",
    "SystemComparison": "analysis.systems",
    "Table": "model.table",
    "TextOutcome": "analysis.diagnosis",
    "Verdict": "model.judgments",
    "add_score": "agents.second_opinions.adding",
    "agent": "engine.agent",
    "compare": "engine.comparing",
    "diagnose": "engine.diagnosing",
    "explore": "engine.explorer",
    "find_rating": "engine.saved_ratings",
    "import_hypotheses": "engine.importing",
    "learn": "engine.learning",
    "load_judgments": "files.judgments",
    "load_pipeline": "agents.catalog",
    "load_run": "files.runs",
    "numbered_lines": "files.text",
    "open_dataset": "engine.opening",
    "rated_paths": "engine.single_runs",
    "save_run": "files.runs",
    "score_run": "engine.single_runs",
    "write_report": "report.writer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
