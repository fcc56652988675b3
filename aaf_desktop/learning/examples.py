"""The judged texts of a data set as matrices to learn from, with a row for each path."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from aaf_desktop.basics.progress import Progress
from aaf_desktop.basics.ragged import Flags, Floats, Ints, offsets_of, owners, take_groups
from aaf_desktop.ratings.learned.learned_rating import MOST_LAYERS, blank_layer, measure_names
from aaf_desktop.ratings.learned.node_features import CONFIDENCE, SCORE, features_of, number_columns
from aaf_desktop.ratings.learned.scoring import LayerWeights, TextFeatures
from aaf_desktop.sources.fields import is_cost
from aaf_desktop.trees.builder import Interner
from aaf_desktop.trees.dataset import Dataset

FEWEST_TEXTS_PER_WORD, FEWEST_GROUPS_PER_WORD = 5, 3
"""A rarer word may be somebody's name, and a rating file is handed on."""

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
    """The rows of text `t` are `offsets[t]:offsets[t + 1]`, one for each choosable path.

    `measures` has a column for each (depth, name) of `measure_keys`, less the text's first path's
    value, which changes no order.

    The word features are the product of `changes` and `contexts`, which is never formed. A column
    of `changes` is a word in one context, such as its text. A row holds only how a path differs
    from the one before, so a word costs the same however many paths lie below it.

    `occurrences` flags the word features that tell a text's paths apart, and `groups` numbers each
    text's group.
    """

    offsets: Ints
    measures: Floats
    measure_keys: Sequence[tuple[int, str]]
    changes: Any
    contexts: Any
    word_keys: Ints
    words: Sequence[tuple[int, str, str]]
    context_words: Sequence[str]
    occurrences: Any
    groups: Ints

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


def common_words(occurrences: Any, groups: Ints) -> Flags:
    """For each column, whether it occurs in enough of these texts, and of their groups."""
    in_group = sparse.csr_matrix((np.ones(len(groups), bool), (groups, np.arange(len(groups)))))
    is_common: Flags = occurrences.getnnz(axis=0) >= FEWEST_TEXTS_PER_WORD
    is_common &= (in_group @ occurrences).getnnz(axis=0) >= FEWEST_GROUPS_PER_WORD
    return is_common


def survey_layers(dataset: Dataset) -> list[LayerWeights]:
    """Each layer without weights yet: its scale, its scores, and their lowest values."""
    layers = [blank_layer(name) for name in dataset.layers]
    for block in dataset.blocks:
        for layer, declared in zip(layers, block.trees.layers, strict=False):
            layer["scale"] = declared.scale or layer["scale"]
    while len(layers) > MOST_LAYERS and layers[-1]["scale"] == layers[-2]["scale"]:
        layers.pop()
    sizes = [0] * len(layers)
    lowest: list[dict[str, float]] = [{} for _ in layers]
    known: list[dict[str, int]] = [{} for _ in layers]
    for trees in (block.trees for block in dataset.blocks):
        columns, depths = number_columns(trees), np.minimum(trees.depth, len(layers) - 1)
        for depth in range(len(layers)):
            nodes = np.flatnonzero(depths == depth)
            sizes[depth] += len(nodes)
            for name, column in columns.items():
                if len(given := column[nodes][~np.isnan(column[nodes])]):
                    lowest[depth][name] = min(lowest[depth].get(name, np.inf), float(given.min()))
                    known[depth][name] = known[depth].get(name, 0) + len(given)
    for layer, size, least, counts in zip(layers, sizes, lowest, known, strict=True):
        scores = {name.removeprefix(SCORE): n for name, n in counts.items() if name != CONFIDENCE}
        layer["lowest"] |= least
        layer["needed"] = [name for name, count in scores.items() if count == size]
        layer["negated"] = list(filter(is_cost, scores))
    return layers


def gather_examples(
    dataset: Dataset,
    layers: Sequence[LayerWeights],
    wanted: Flags,
    groups: Ints,
    progress: Progress,
) -> PathExamples:
    """`wanted` has a flag for each run. Each wanted one has a group, and a choosable path."""
    builder = _ExamplesBuilder(layers)
    for start, block in zip(dataset.starts, dataset.blocks, strict=False):
        for position, features in enumerate(features_of(layers, block.trees, block.words), start):
            progress("Describing the paths", position, len(dataset))
            if wanted[position]:
                builder.add(features)
    return builder.finish(groups)


class _Rows:
    """A sparse matrix in the making."""

    def __init__(self) -> None:
        self.columns: list[int] = []
        self.values: list[float] = []
        self.ends = [0]

    def __len__(self) -> int:
        return len(self.ends) - 1

    def add(self, columns: Iterable[int], values: Iterable[float]) -> int:
        self.columns += columns
        self.values += values
        self.ends.append(len(self.columns))
        return len(self.ends) - 2

    def matrix(self, width: int) -> Any:
        values, columns = np.array(self.values, float), np.array(self.columns, np.int64)
        return sparse.csr_matrix((values, columns, self.ends), (len(self), width))


class _Part(NamedTuple):
    """Some texts' examples. `keys` names the word feature of each entry of `contexts`."""

    measures: Floats
    changes: Any
    contexts: Any
    keys: Ints


class _ExamplesBuilder:
    """Texts are turned into matrices some thousand at a time, while their rows are still long.

    A bag is one value's words in one family. A node uses some bags, each in a context.
    """

    def __init__(self, layers: Sequence[LayerWeights]) -> None:
        self._names = list(map(measure_names, layers))
        cuts = offsets_of(np.array(list(map(len, self._names)))).tolist()
        self._columns = [range(start, stop) for start, stop in pairwise(cuts)]
        self._words: Interner[tuple[int, str, str]] = Interner()
        self._context_words: Interner[str] = Interner({"": 0})
        self._sizes: list[int] = []
        self._parts: list[_Part] = []
        self._start_part()

    def _start_part(self) -> None:
        self._measures, self._bags, self._contexts = _Rows(), _Rows(), _Rows()
        self._bag_rows: defaultdict[tuple[int, str], dict[str, int]] = defaultdict(dict)
        self._context_rows: dict[tuple[tuple[str, float], ...], int] = {}
        self._uses: list[int] = []  # node, bag, context, node ...
        self._parents: list[int] = []
        self._ends: list[int] = []
        self._part_sizes: list[int] = []
        self._add_context(TextFeatures.NO_CONTEXT)

    def _add_context(self, context: Mapping[str, float]) -> int:
        """Texts share equal contexts, which makes the matrices smaller."""
        if (key := tuple(context.items())) not in self._context_rows:
            words = map(self._context_words.__getitem__, context)
            self._context_rows[key] = self._contexts.add(words, context.values())
        return self._context_rows[key]

    def add(self, features: TextFeatures) -> None:
        contexts, row_of, last = {id(features.NO_CONTEXT): 0}, {-1: -1}, len(self._names) - 1
        for node in features.used:
            parent, depth, value, _ = features.nodes[node]
            depth = min(depth, last)
            measures = map(features.measures(node).__getitem__, self._names[depth])
            row = row_of[node] = self._measures.add(self._columns[depth], measures)
            self._parents.append(row_of[parent])
            bags = self._bag_rows[depth, value]
            for family, words, context in features.words(node):
                if family not in bags:
                    numbers = [self._words[depth, family, word] for word in words]
                    bags[family] = self._bags.add(numbers, words.values())
                if id(context) not in contexts:
                    contexts[id(context)] = self._add_context(context)
                self._uses += row, bags[family], contexts[id(context)]
        self._ends += map(row_of.__getitem__, features.ends)
        self._part_sizes.append(len(features.ends))
        if len(self._measures) > _NODES_AT_ONCE:
            self._end_part()

    def _end_part(self) -> None:
        offsets = offsets_of(np.array(self._part_sizes))
        paths = _nodes_on_paths(np.array(self._parents), np.array(self._ends))
        first = offsets[owners(offsets)]
        measures = (paths - paths[first]) @ self._measures.matrix(self._columns[-1].stop)
        nodes, bags, contexts = np.array(self._uses).reshape(-1, 3).T
        used = self._bags.matrix(len(self._words))[bags].tocoo()
        keys = used.col.astype(np.int64) << _BITS | contexts[used.row]
        keys, columns = np.unique(keys, return_inverse=True)
        mentions = sparse.csr_matrix(
            (used.data, (nodes[used.row], columns)), (len(self._parents), len(keys))
        )
        changes = (paths - paths[np.maximum(np.arange(len(first)) - 1, first)]) @ mentions
        differing = np.flatnonzero(changes.getnnz(axis=0))
        keys = keys[differing]
        beside = self._contexts.matrix(len(self._context_words))[keys & _MASK]
        features = np.repeat(keys & ~_MASK, np.diff(beside.indptr)) | beside.indices
        self._parts.append(_Part(measures.toarray(), changes[:, differing], beside, features))
        self._sizes += self._part_sizes
        self._start_part()

    def finish(self, groups: Ints) -> PathExamples:
        if self._part_sizes:
            self._end_part()
        word_keys = np.unique(np.concatenate([np.unique(part.keys) for part in self._parts]))
        numbered = [
            sparse.csr_matrix(
                (contexts.data, np.searchsorted(word_keys, keys), contexts.indptr),
                (contexts.shape[0], len(word_keys)),
            )
            for _, _, contexts, keys in self._parts
        ]
        offsets, contexts = offsets_of(np.array(self._sizes)), sparse.vstack(numbered, format="csr")
        changes = _diagonal([part.changes for part in self._parts])
        rows = np.arange(offsets[-1])
        in_text = sparse.csr_matrix((np.ones(len(rows), bool), rows, offsets))
        occurrences = in_text @ _flags(changes) @ _flags(contexts)
        common = np.flatnonzero(common_words(occurrences, groups))
        contexts = contexts[:, common]
        useful = np.flatnonzero(contexts.getnnz(axis=1))
        return PathExamples(
            offsets=offsets,
            measures=np.concatenate([part.measures for part in self._parts]),
            measure_keys=[(n, name) for n, names in enumerate(self._names) for name in names],
            changes=changes[:, useful],
            contexts=contexts[useful],
            word_keys=word_keys[common],
            words=list(self._words),
            context_words=list(self._context_words),
            occurrences=occurrences[:, common],
            groups=groups,
        )


def _nodes_on_paths(parents: Ints, ends: Ints) -> Any:
    """A row for each path, with a 1 for each of its nodes."""
    rows, nodes = [np.arange(len(ends))], [ends]
    while len(nodes[-1]):
        above = parents[nodes[-1]]
        rows.append(rows[-1][above >= 0])
        nodes.append(above[above >= 0])
    places = np.concatenate(rows), np.concatenate(nodes)
    return sparse.csr_matrix((np.ones(len(places[0])), places), (len(ends), len(parents)))


def _flags(matrix: Any) -> Any:
    """As `astype(bool)`, which would first sort each row."""
    return sparse.csr_matrix((matrix.data != 0, matrix.indices, matrix.indptr), matrix.shape)


def _diagonal(parts: Sequence[Any]) -> Any:
    """As `block_diag`, which needs three times the memory."""
    starts = offsets_of(np.array([part.shape[1] for part in parts])).tolist()
    shifted = [
        sparse.csr_matrix(
            (part.data, part.indices + start, part.indptr), (part.shape[0], starts[-1])
        )
        for part, start in zip(parts, starts, strict=False)
    ]
    return sparse.vstack(shifted, format="csr")
