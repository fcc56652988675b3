"""Texts for which a source has no hypotheses. Each keeps its place, as a run that has failed."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from aaf_desktop.stores.adding.splicing import rearranged
from aaf_desktop.trees.dataset import Dataset, failed_block
from aaf_desktop.trees.hypothesis_rows import HypothesisRows, with_texts_ordered


def answered_rows(rows: HypothesisRows) -> HypothesisRows:
    """Without the failed texts, so that every text has a row to build its tree from."""
    if not rows.failures:
        return rows
    answered = [text for text, text_id in enumerate(rows.ids) if text_id not in rows.failures]
    fewer = with_texts_ordered(rows, answered)
    return replace(fewer, failures={}, order_is_reliable=rows.order_is_reliable)


def with_failures(dataset: Dataset, rows: HypothesisRows) -> Dataset:
    """`dataset` was built from the `answered_rows` of these."""
    if not rows.failures:
        return dataset
    has_failed = np.array([text_id in rows.failures for text_id in rows.ids])
    texts = np.flatnonzero(has_failed).tolist()
    ids = [rows.ids[text] for text in texts]
    failed = failed_block(
        ids,
        [rows.words[text] for text in texts],
        dataset.blocks[0],
        reasons=[rows.failures[text_id] for text_id in ids],
    )
    columns = {name: [cells[text] for text in texts] for name, cells in rows.columns.items()}
    positions = np.argsort(np.argsort(has_failed, kind="stable")).tolist()
    return replace(
        dataset,
        blocks=rearranged([*dataset.blocks, replace(failed, columns=columns)], positions),
        numbered_ids=frozenset(rows.ids if rows.ids_are_numbered else ()),
    )
