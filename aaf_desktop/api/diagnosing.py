"""From whatever the user holds to a diagnosis."""

from __future__ import annotations

import logging
from collections.abc import Mapping

from aaf_desktop.api.selecting import Where, select_texts
from aaf_desktop.basics.errors import AafError
from aaf_desktop.basics.progress import Progress, quiet
from aaf_desktop.basics.words import listed
from aaf_desktop.importing.attaching_gold import GivenGold, GivenReferences, with_gold
from aaf_desktop.importing.opening import Data, open_dataset
from aaf_desktop.measuring.defaults import criterion_for, judged_depths
from aaf_desktop.measuring.diagnosis.assembling import diagnose_dataset
from aaf_desktop.measuring.diagnosis.figures import Diagnosis
from aaf_desktop.measuring.gaps import limiting_coverage, require_coverage
from aaf_desktop.measuring.variants import one_run_per_text
from aaf_desktop.metrics.criterion import Criterion
from aaf_desktop.metrics.metric_catalog import GivenMetric
from aaf_desktop.ratings.saved_ratings import GivenRating, as_rating
from aaf_desktop.trees.dataset import Dataset
from aaf_desktop.views.conclusion import cautions

_log = logging.getLogger(__name__)


def diagnose(
    data: Data,
    references: GivenReferences | None = None,
    *,
    gold: GivenGold | None = None,
    answer: str | None = None,
    layer: str | int | None = None,
    metric: GivenMetric | None = None,
    rating: GivenRating | None = None,
    by: str | None = None,
    group: str | None = None,
    where: Where | None = None,
    normalise: bool = False,
    strategy: str | None = None,
    mapping: str = "strict",
    reference_columns: Mapping[str, str] | None = None,
    seed: int = 0,
    progress: Progress = quiet,
) -> Diagnosis:
    """Say whether alternatives help, which layer loses the answer, and which rating to use.

    >>> print(diagnose("espnet/logdir", references="references.txt", metric="wer"))

    `data` is a data set, runs, or a path that `open_dataset` takes. Without `references` or `gold`,
    the data's own gold is used. The default `layer` is each path's last node, and the default
    `metric` the field's. `group` names a column whose equal values belong together, as one
    speaker's texts do, or "none". Gold from a short study gives only `gain`; the other figures
    are then NaN. `where={"speaker": "1688", "tag": ["noise", "cut off"]}` takes only such texts.

    `answer` is the rule that takes the answer out of a worked solution, such as "boxed".
    """
    opened = open_dataset(data, answer=answer, progress=progress)
    judged = with_gold(opened, references, gold, layer=layer, columns=reference_columns)
    dataset = select_texts(
        one_run_per_text(judged, strategy),
        where,
        layer=layer,
        metric=metric,
        rating=rating,
        normalise=normalise,
        mapping=mapping,
    )
    criterion = criterion_for(dataset, layer, metric, normalise=normalise, mapping=mapping)
    if not limiting_coverage(dataset):
        check_gold(dataset, criterion)
    chosen = [] if rating is None or rating == "all" else [as_rating(rating, dataset)]
    diagnosis = diagnose_dataset(
        dataset, criterion, chosen, by=by, group=group, seed=seed, progress=progress
    )
    if not (diagnosis.gains or diagnosis.has_figures or diagnosis.withheld):
        cause = f'no text has a right value in "{diagnosis.layer}" to compare with'
        raise AafError(cause, remedy="Give --references FILE.")
    for caution in cautions(diagnosis):
        _log.warning("%s", caution)
    return diagnosis


def check_gold(dataset: Dataset, criterion: Criterion) -> None:
    require_coverage(dataset, "all")
    depths = judged_depths(dataset)
    if not depths:
        remedy = (
            'Give --references FILE or --gold FILE, classify in the window ("aaf DATA"), '
            'or ask other people ("aaf study create").'
        )
        raise AafError("there is no gold for these texts", remedy=remedy)
    if criterion.depth is not None and criterion.depth not in depths:
        remedy = f"There is gold for {listed([dataset.layers[depth] for depth in depths])}."
        raise AafError(
            f'there is no gold for the layer "{dataset.layers[criterion.depth]}"', remedy=remedy
        )
