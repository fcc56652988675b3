"""What happens to stored judgments when runs and labels are added to a data set."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace

from aaf_desktop.trees.gold.judgments import Judgment, Judgments, Subject, as_judgment, combined
from aaf_desktop.trees.text_ids import TextId, TextKey, words_of


@dataclass(frozen=True)
class AddedJudgments:
    """An imported label never overrules any other judgment.

    With `supersedes`, a text's new imported labels take the place of all its earlier ones, so
    that a corrected table leaves nothing behind. `displaced` are the texts whose id now belongs to
    other words: what people said of them is kept under their words. Of `dropped` texts, only
    the imported labels go.
    """

    judgments: Judgments
    supersedes: bool = False
    displaced: Collection[TextId] = ()
    dropped: Collection[TextKey] = ()

    @property
    def texts(self) -> list[TextKey]:
        """Whose stored judgments this needs to see."""
        keys = [*self.judgments.by_text, *self.displaced, *self.dropped]
        return list(dict.fromkeys([*keys, *map(words_of, keys)]))

    def __call__(self, before: Judgments) -> Judgments:
        texts = {
            key: {about: as_judgment(own, before.model_labelled) for about, own in given.items()}
            for key, given in before.by_text.items()
        }
        texts |= {key: _not_imported(texts[key]) for key in self.dropped if key in texts}
        for old in self.displaced:
            kept = _not_imported(texts.pop(old, {}))
            texts[words_of(old)] = texts.get(words_of(old), {}) | kept
        for key, given in self.judgments.by_text.items():
            new = {a: as_judgment(own, self.judgments.model_labelled) for a, own in given.items()}
            concerned = [own for own in {key, words_of(key)} if own in texts]
            if self.supersedes and len(_not_imported(new)) < len(new):
                texts |= {own: _not_imported(texts[own]) for own in concerned}
            standing = {about for own in concerned for about in _not_imported(texts[own])}
            texts[key] = texts.get(key, {}) | {
                about: judgment
                for about, judgment in new.items()
                if judgment.made_by != "import" or not {about, about.anywhere} & standing
            }
        whole = combined([replace(before, by_text={}), replace(self.judgments, by_text={})])
        return replace(whole, by_text={key: given for key, given in texts.items() if given})


def _not_imported(judgments: dict[Subject, Judgment]) -> dict[Subject, Judgment]:
    return {about: own for about, own in judgments.items() if own.made_by != "import"}
