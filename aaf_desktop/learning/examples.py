"""The judged texts of a data set as matrices to learn from, with a row for each path."""

from __future__ import annotations

from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from aaf_desktop.files.formats.fields import is_cost
from aaf_desktop.learning.nodes import CONFIDENCE, SCORE, features_of, number_columns
from aaf_desktop.learning.rating import blank_layer, measure_names
from aaf_desktop.learning.scoring import LayerWeights, TextFeatures
from aaf_desktop.model.builder import Interner
from aaf_desktop.model.dataset import Dataset
from aaf_desktop.model.progress import Progress
from aaf_desktop.model.ragged import Flags, Floats, Ints, offsets_of, owners, take_groups

_NODES_AT_ONCE = 20_000
_BITS = 31  # of a key, for the number of a context or of a context's word
_MASK = 2**_BITS - 1


class WordFeature(NamedTuple):
    depth: int
    family: str
    word: str
    beside: str


@dataclass(frozen=True, eq=False)
class PathExamples:
    """The rows of text `t` are `offsets[t]:offsets[t + 1]`: its choosable paths, less the first.

    Taking the first path's features off every row changes no order, and leaves few words.
    `measures` has a column for each (depth, name) of `measure_keys`. The word features are the
    product of `mentions` and `contexts`: a mention is a word in one context, such as its text. So
    many paths can share it, and the product is never formed.
    """

    offsets: Ints
    measures: Floats
    measure_keys: Sequence[tuple[int, str]]
    mentions: Any
    contexts: Any
    word_keys: Ints
    words: Sequence[tuple[int, str, str]]
    context_words: Sequence[str]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def word_feature(self, column: int) -> WordFeature:
        key = int(self.word_keys[column])
        return WordFeature(*self.words[key >> _BITS], self.context_words[key & _MASK])

    def is_crossed(self) -> Flags:
        """For each word feature, whether it has a context."""
        crossed: Flags = (self.word_keys & _MASK) > 0
        return crossed

    def rows_of(self, texts: Ints) -> tuple[Ints, Ints]:
        return take_groups(self.offsets, texts)


def survey_layers(dataset: Dataset) -> list[LayerWeights]:
    """Each layer without weights yet: its scale, its scores, and their lowest values."""
    layers = [blank_layer(name) for name in dataset.layers]
    sizes = [0] * len(layers)
    lowest: list[dict[str, float]] = [{} for _ in layers]
    known: list[dict[str, int]] = [{} for _ in layers]
    for trees in (block.trees for block in dataset.blocks):
        columns = number_columns(trees)
        for depth, nodes in enumerate(trees.by_depth):
            sizes[depth] += len(nodes)
            layers[depth]["scale"] = trees.layers[depth].scale or layers[depth]["scale"]
            for name, column in columns.items():
                if len(own := column[nodes][~np.isnan(column[nodes])]):
                    lowest[depth][name] = min(lowest[depth].get(name, np.inf), float(own.min()))
                    known[depth][name] = known[depth].get(name, 0) + len(own)
    for layer, size, least, counts in zip(layers, sizes, lowest, known, strict=True):
        scores = {name.removeprefix(SCORE): n for name, n in counts.items() if name != CONFIDENCE}
        layer["lowest"] |= least
        layer["needed"] = [name for name, count in scores.items() if count == size]
        layer["negated"] = list(filter(is_cost, scores))
    return layers


def gather_examples(
    dataset: Dataset, layers: Sequence[LayerWeights], wanted: Flags, progress: Progress
) -> PathExamples:
    """`wanted` has a flag for each run. Each wanted one must have a choosable path."""

    def texts() -> Iterator[TextFeatures]:
        for start, block in zip(dataset.starts, dataset.blocks, strict=False):
            for position, own in enumerate(features_of(layers, block.trees, block.words), start):
                progress("Describing the paths", position, len(dataset))
                if wanted[position]:
                    yield own

    builder = _ExamplesBuilder(layers)
    for features in texts():
        builder.add(features)
    return builder.finish()


class _Rows:
    """A sparse matrix in the making."""

    def __init__(self) -> None:
        self.columns, self.values, self.ends = array("q"), array("d"), array("q", [0])

    def __len__(self) -> int:
        return len(self.ends) - 1

    def end_row(self) -> None:
        self.ends.append(len(self.columns))

    def matrix(self, width: int, columns: Ints | None = None) -> Any:
        own = np.array(self.columns) if columns is None else columns
        return sparse.csr_matrix((np.array(self.values), own, self.ends), (len(self), width))


class _ExamplesBuilder:
    """Texts are turned into matrices some thousand at a time, while their rows are still long."""

    def __init__(self, layers: Sequence[LayerWeights]) -> None:
        self._names = list(map(measure_names, layers))
        self._first_column = offsets_of(np.array(list(map(len, self._names)))).tolist()
        self._words: dict[tuple[int, str], dict[str, int]] = {}
        self._word_list: list[tuple[int, str, str]] = []
        self._context_words: Interner[str] = Interner({"": 0})
        self._sizes: list[int] = []
        self._parts: list[tuple[Floats, Any, Any]] = []
        self._start_part()

    def _start_part(self) -> None:
        self._paths, self._measures, self._mentions, self._contexts = (_Rows() for _ in range(4))
        self._part_sizes: list[int] = []
        self._context_of_mention = array("q")
        self._add_context(TextFeatures.NO_CONTEXT)

    def _add_context(self, context: Mapping[str, float]) -> int:
        self._contexts.columns.extend(map(self._context_words.__getitem__, context))
        self._contexts.values.extend(context.values())
        self._contexts.end_row()
        return len(self._contexts) - 1

    def add(self, features: TextFeatures) -> None:
        used, contexts = features.used_nodes(), {id(features.NO_CONTEXT): 0}
        row_of = {node: row for row, node in enumerate(used, len(self._measures))}
        for node in used:
            depth, measures = features.nodes[node].depth, features.measures(node)
            self._measures.columns.extend(range(*self._first_column[depth : depth + 2]))
            self._measures.values.extend(map(measures.__getitem__, self._names[depth]))
            self._measures.end_row()
            for family, words, context in features.words(node):
                if id(context) not in contexts:
                    contexts[id(context)] = self._add_context(context)
                self._add_mentions(depth, family, words, contexts[id(context)])
            self._mentions.end_row()
        for path in features.paths:
            self._paths.columns.extend(map(row_of.__getitem__, path))
            self._paths.values.extend([1.0] * len(path))
            self._paths.end_row()
        self._part_sizes.append(len(features.paths))
        if len(self._measures) > _NODES_AT_ONCE:
            self._end_part()

    def _add_mentions(
        self, depth: int, family: str, words: Mapping[str, float], context: int
    ) -> None:
        numbers = self._words.setdefault((depth, family), {})
        for word in words:
            if word not in numbers:
                numbers[word] = len(self._word_list)
                self._word_list.append((depth, family, word))
        self._mentions.columns.extend(map(numbers.__getitem__, words))
        self._mentions.values.extend(words.values())
        self._context_of_mention.extend([context] * len(words))

    def _end_part(self) -> None:
        offsets = offsets_of(np.array(self._part_sizes))
        paths = self._paths.matrix(len(self._measures))
        paths = paths - paths[offsets[owners(offsets)]]
        measures = (paths @ self._measures.matrix(self._first_column[-1])).toarray()
        keys = np.array(self._mentions.columns) << _BITS | np.array(self._context_of_mention)
        keys, columns = np.unique(keys, return_inverse=True)
        mentions = paths @ self._mentions.matrix(len(keys), columns)
        differing = np.flatnonzero(mentions.getnnz(axis=0))
        keys = keys[differing]
        contexts = self._contexts.matrix(len(self._context_words))[keys & _MASK]
        features = np.repeat(keys & ~_MASK, np.diff(contexts.indptr)) | contexts.indices
        self._parts.append((measures, mentions[:, differing], (contexts, features)))
        self._sizes += self._part_sizes
        self._start_part()

    def finish(self) -> PathExamples:
        if self._part_sizes:
            self._end_part()
        measures, mentions, contexts = zip(*self._parts, strict=True)
        word_keys = np.unique(np.concatenate([np.unique(keys) for _, keys in contexts]))
        numbered = [
            sparse.csr_matrix(
                (own.data, np.searchsorted(word_keys, keys), own.indptr),
                (own.shape[0], len(word_keys)),
            )
            for own, keys in contexts
        ]
        return PathExamples(
            offsets=offsets_of(np.array(self._sizes)),
            measures=np.concatenate(measures),
            measure_keys=[(n, name) for n, names in enumerate(self._names) for name in names],
            mentions=_diagonal(mentions),
            contexts=sparse.vstack(numbered, format="csr"),
            word_keys=word_keys,
            words=self._word_list,
            context_words=list(self._context_words),
        )


def _diagonal(parts: Sequence[Any]) -> Any:
    """As `block_diag`, which needs three times the memory."""
    starts = offsets_of(np.array([part.shape[1] for part in parts])).tolist()
    shifted = [
        sparse.csr_matrix((own.data, own.indices + start, own.indptr), (own.shape[0], starts[-1]))
        for own, start in zip(parts, starts, strict=False)
    ]
    return sparse.vstack(shifted, format="csr")
