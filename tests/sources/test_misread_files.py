"""Made-up files that are easily misread, each with the figures that are right for it."""

import pytest

from aaf_desktop import open_dataset


@pytest.fixture(autouse=True)
def _among_the_files(reference, monkeypatch):
    monkeypatch.chdir(reference / "faults" / "imports")


WER = "--metric wer"


@pytest.mark.parametrize(
    ("arguments", "greedy", "chosen", "best"),
    [
        ("named-confidence.jsonl --metric accuracy", 1, 1, 1),
        ("rank.csv --references right.ref", 1, 1, 1),
        ("rank.jsonl", 1, 1, 1),
        (f"kaldi-ranks --references kaldi-ranks.ref {WER}", 0, 0, 0),
        (f"espnet-lengthnorm --references espnet.ref {WER}", 0, 0, 0),
        (f"espnet-s2t --references s2t.ref {WER}", 0, 0, 0),
        ("fairseq-base2.txt --rating VOTE --metric accuracy", 0, 1, 1),
        (
            "joined-shards.nbest --column text_id= --references joined-shards.ref --metric bleu",
            *(100, 100, 100),
        ),
        (f"n_lines.txt --lines-per-text 2 --references n_lines.ref {WER}", 0.25, 0.25, 0),
        ("nan.csv --references right.ref", 1, 1, 1),
        ("extra.run --references prec.qrels --metric map", 1, 1, 1),
        ("run.json --references qrels.json --metric mrr", 0.75, 0.75, 1),
        (
            "batch_shuffled.jsonl --references batch_shuffled.ref "
            "--texts batch_shuffled_input.jsonl",
            *(1, 1, 1),
        ),
        (f"own_gold.jsonl --column reference=output {WER}", 0.5, 0.5, 0.25),
        (f"own_gold_no_ids.json --column reference=output {WER}", 1 / 3, 1 / 3, 0),
    ],
)
def test_a_file_gives_its_right_figures(aaf, arguments, greedy, chosen, best):
    figures = aaf("diagnose", *arguments.split(), "--json").json
    assert [figures[key] for key in ("greedy", "chosen", "best")] == pytest.approx(
        [greedy, chosen, best]
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("kaldi-ints --references kaldi.ref", "the numbers of words, and not the words"),
        ("joined-shards.nbest --references joined-shards.ref", "line 4: the number 0 comes again"),
        ("n_lines.txt --references n_lines.ref", "--lines-per-text N"),
        ("formula-openpyxl.xlsx --references formula.ref", "cell C2: the cell holds a formula"),
        ("formula-xlsxwriter.xlsx --references formula.ref", "cell C2: the cell holds a formula"),
        ("batch_shuffled.jsonl --references batch_shuffled.ref", "order of the texts is not known"),
        ("own_gold.jsonl --references own_gold.jsonl", "--reference-column input=output"),
    ],
)
def test_a_file_that_leaves_its_reading_open_is_refused_with_the_cause(aaf, arguments, cause):
    result = aaf("diagnose", *arguments.split())
    assert result.code == 2
    assert cause in " ".join(result.err.split())


@pytest.mark.parametrize(
    ("source", "lists"),
    [
        ("espnet-spk", {"u1_spk1": ["hi"], "u1_spk2": ["hi"]}),
        ("kaldi-own", {"u1": ["play chess", "play jazz"]}),
        ("aws_segments.json", {"1": ["red bat", "red boat"], "2": ["blue sky", "blew sky"]}),
    ],
)
def test_a_dialect_gives_its_lists(source, lists):
    dataset = open_dataset(source)
    (trees,) = (block.trees for block in dataset.blocks)
    values = [list(trees.values[nodes.start : nodes.stop]) for nodes in trees.node_ranges()]
    assert dict(zip(dataset.ids, values, strict=True)) == lists


def test_sparse_features_are_left_out_by_name(caplog):
    trees = open_dataset("moses-sparse.nbest").blocks[0].trees
    assert (list(trees.scores), set(trees.confidence)) == (["LM0"], {-1.5})
    assert "left out, since only some lines have them: WordTranslationFeature0_s0~t0" in caplog.text


def test_a_collection_gives_each_document_its_words(tmp_path):
    (tmp_path / "run.json").write_text('{"q1": {"7067032": 3.0, "1203": 2.0, "88": 1.0}}')
    for run in ("ce.run", tmp_path / "run.json"):
        dataset = open_dataset(run, texts="ce.topics.tsv", collection="ce.collection.tsv")
        assert (dataset.layers, dataset.words) == (("document",), ["what is the capital of france"])
        assert dataset.blocks[0].trees.descriptions[0] == "Paris is the capital of France."
