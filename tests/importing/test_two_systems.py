import pytest

from aaf_desktop import compare, open_dataset

SAID = {"anna-1": "yes, turn it off", "anna-2": "well, play some jazz", "bob-1": "no, not that one"}


def lines(path, values, between=" "):
    path.write_text("".join(f"{key}{between}{words}\n" for key, words in values.items()))
    return path


@pytest.mark.parametrize(("name", "between"), [("b.txt", " "), ("text", "  "), ("b.tsv", "\t")])
def test_lines_are_a_system_although_they_look_like_kaldis_lists_or_a_table(
    aaf, tmp_path, name, between
):
    said = lines(tmp_path / "said.txt", SAID)
    a = lines(tmp_path / "a.txt", SAID | {"anna-1": "yes, turn it on"})
    b = lines(tmp_path / name, SAID | {"anna-2": "", "bob-1": "no, not that"}, between)
    result = aaf("compare", a, b, "--references", said, "--json", "-o", tmp_path / "t.csv").json
    assert (result["metric"], result["a"], result["b"]) == ("wer", 1 / 12, 5 / 12)
    rows = (tmp_path / "t.csv").read_text("utf-8-sig").splitlines()
    assert rows[1] == 'anna-1,,B,0.25,0.0,"yes, turn it on","yes, turn it off","yes, turn it off"'


def test_lines_of_other_texts_are_refused_with_an_id_to_begin_with(aaf, tmp_path):
    said = lines(tmp_path / "said.txt", SAID)
    other = lines(tmp_path / "b.txt", {"x": "one", "y": "two"})
    assert 'such as "anna-1"' in aaf("compare", said, other, "--references", said).err


def test_espnets_first_transcripts_as_lines_tie_with_its_lists(aaf, reference):
    folder = reference / "nbest/espnet/logdir/output.1"
    firsts, said = folder / "1best_recog/text", reference / "nbest/espnet/references.txt"
    result = aaf("compare", firsts, folder, "--references", said, "--json").json
    assert result["ties"] == result["texts"] > 100 and result["a"] == result["b"] > 0


def system(references):
    rows = [{"text_id": key, "value": words, "confidence": 1} for key, words in SAID.items()]
    return open_dataset(rows, references=references)


def test_where_their_references_differ_both_are_measured_against_those_of_a():
    comparison = compare(system(SAID), system(SAID | {"bob-1": "yes, not that one"}))
    assert (comparison.a, comparison.b) == (0, 0)


def test_a_biased_selection_is_compared_alone_and_without_a_verdict():
    comparison = compare(system(SAID).select(["bob-1"], "#odd", is_biased=True), system(SAID))
    assert (comparison.texts, comparison.unanswered) == (1, (0, 0))
    headline, detail = comparison.conclusion
    assert headline.startswith("In this selection: ") and "no interval and no test" in detail
