import random
from collections import Counter

import jiwer

from aaf_desktop.measuring.word_errors import align_words


def test_each_kind_of_error_is_counted_as_jiwer_counts_it():
    draw = random.Random(0)
    for _ in range(300):
        reference, result = (
            " ".join(draw.choices(["a", "b", "cc", "dd"], k=draw.randint(least, 90)))
            for least in (1, 0)
        )
        aligned, theirs = align_words(result, [reference]), jiwer.process_words(reference, result)
        fates = Counter(word.fate for word in aligned)
        assert [fates[fate] for fate in ("right", "substituted", "deleted", "inserted")] == [
            theirs.hits,
            theirs.substitutions,
            theirs.deletions,
            theirs.insertions,
        ]
        assert [word.result for word in aligned if word.result] == result.split()
        assert [word.reference for word in aligned if word.reference] == reference.split()


def test_the_nearest_reference_counts_and_normalising_forgives_case_and_punctuation():
    aligned = align_words("Any, type!", ["no idea at all", "any kind"], normalise=True)
    assert aligned == [("right", "any", "any"), ("substituted", "kind", "type")]
