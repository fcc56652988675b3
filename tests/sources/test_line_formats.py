import numpy as np
import pytest

from aaf_desktop import AafError, open_dataset
from aaf_desktop.sources.format_catalog import recognised_format
from tests.sources.samples import hypotheses, read, scores, write_source


def test_each_moses_feature_is_a_named_score(tmp_path):
    rows = read(write_source(tmp_path, "moses"))
    assert hypotheses(rows) == [
        ("0", "translation", "café", -1.5),
        ("0", "translation", "cave", -2.5),
    ]
    assert scores(rows) == {"lm": [-4, -5], "tm_1": [-1, 0], "tm_2": [-2, -3]}


@pytest.mark.parametrize(
    ("line", "features"),
    [
        ("7 ||| a b ||| F0= -3 F1= -4 ||| -0.5", {"F0": [-3], "F1": [-4]}),
        ("7 ||| a b ||| 0-0 1-1 ||| WordScores= -1 -2 ||| F0= -3 ||| -0.5", {"F0": [-3]}),
        ("7 ||| a b ||| 0.9,0.1 3e-05,1 ||| F0= -3 ||| -0.5", {"F0": [-3]}),
        ("7 ||| a |0-0| b |1-1| ||| LM0= -3 ||| -0.5 ||| 0=0 1=1 ||| 0-0", {"LM0": [-3]}),
        ("7 ||| a b ||| Glue=2 LM=-3.5 ||| -0.5", {"Glue": [2], "LM": [-3.5]}),
        ("7|||a b|||1 2|||-0.5", {"feature_1": [1], "feature_2": [2]}),
        ("7 ||| a b ||| -0.5", {}),
    ],
)
def test_the_dialects_of_marian_and_other_decoders_read_alike(tmp_path, line, features):
    rows = read(tmp_path / "nbest", line)
    assert (hypotheses(rows), scores(rows)) == ([("7", "translation", "a b", -0.5)], features)


def test_a_moses_fault_names_its_line(tmp_path):
    with pytest.raises(AafError, match='line 2: "high" is not a number'):
        read(tmp_path / "nbest", "0 ||| a ||| ||| 1\n0 ||| b ||| ||| high\n")
    with pytest.raises(AafError, match=r"line 2: .* is cut short before its total"):
        read(tmp_path / "nbest", "0 ||| a ||| lm: 1 ||| 1\n0 ||| b")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("source.de", "ein Ha@@ us\n\ndrei\nvier\n"),
        ("topics.tsv", "2\tdrei\n0\tein Haus\n"),
        ("queries.jsonl", '{"_id": "2", "text": "drei"}\n{"_id": "0", "text": "ein Haus"}\n'),
        ("topics", "<top><num> Number: 002 <title> drei\n<desc> x</top><top><num>0<title>ein Haus"),
        ("texts.json", '{"2": "drei", "0": "ein Haus"}'),
        ("said.csv", "text_id,speech,intent\n2,drei,count\n0,ein Haus,name\n"),
    ],
)
def test_texts_give_the_words_by_line_or_by_id(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    rows = read(tmp_path / "nbest", "0 ||| a ||| ||| 1\n2 ||| c ||| ||| 1\n", texts=tmp_path / name)
    assert rows.words == ["ein Haus", "drei"]


def test_too_few_lines_of_texts_are_refused(tmp_path):
    (tmp_path / "source").write_text("eins\n")
    with pytest.raises(AafError, match="source: the file has 1 line without ids for 2 texts"):
        read(tmp_path / "n", "0 ||| a ||| ||| 1\n1 ||| c ||| ||| 1\n", texts=tmp_path / "source")


GENERATED = """2024-01-01 | INFO | fairseq_cli.generate | loading model
S-1\t▁zwei
T-1\t▁t wo
H-1\t-0.5\t▁to o
P-1\t-0.1 -0.9
H-1\t-0.75\t
S-0\tei@@ ns
T-0\to@@ ne
H-0\t-0.25\tON@@ E
D-0\t-0.25\to@@ ne
Generate test with beam=2: BLEU4 = 1.00
"""


def test_fairseq_gives_sources_references_and_joined_hypotheses(tmp_path, caplog):
    rows = read(tmp_path / "generate-test.txt", GENERATED)
    assert [own[::2] for own in hypotheses(rows)] == [("0", "one"), ("1", "too"), ("1", "")]
    assert np.exp(rows.confidence) == pytest.approx([2**-0.25, 2**-0.5, 2**-0.75])
    assert rows.words == ["eins", "zwei"]
    assert rows.references.layers == {"translation": {"0": {"one": 1}, "1": {"two": 1}}}
    assert '"o@@ ne" reads "one"' in caplog.text


def test_subwords_stay_if_the_user_says_so(aaf, tmp_path):
    (tmp_path / "out").write_text(GENERATED)
    imported = aaf("import", tmp_path / "out", "-o", tmp_path / "runs", "--keep-subwords", "--json")
    assert [run["text"] for run in imported.json] == ["ei@@ ns", "▁zwei"]


def test_two_fairseq_runs_in_one_file_are_refused(tmp_path):
    with pytest.raises(AafError, match="line 13: a sentence with this number began in line 2"):
        read(tmp_path / "out", GENERATED * 2)


def _write_kaldi(folder, entries):
    for position, name in enumerate(["text", "ac_cost", "lm_cost"]):
        (folder / name).write_text(
            "".join(f"{key} {own[position]}\n" for key, own in entries.items())
        )


def test_kaldi_costs_are_weighed_so_that_its_first_rank_is_greedy(tmp_path, caplog):
    _write_kaldi(
        tmp_path, {"a-b-1": ("one", 100, 5), "a-b-10": ("", 90, 9), "a-b-2": ("two", 80, 8)}
    )
    rows = read(tmp_path)
    assert hypotheses(rows) == [
        ("a-b", "speech", "one", 15),
        ("a-b", "speech", "two", 16),
        ("a-b", "speech", "", 18),
    ]
    assert scores(rows) == {"ac_cost": [-100, -80, -90], "lm_cost": [-5, -8, -9]}
    assert "ac_cost / 10 + lm_cost" in caplog.text
    trees = open_dataset(tmp_path / "text").blocks[0].trees
    assert trees.values_of(trees.leaves[trees.greedy]) == ["one"]


def test_kaldi_text_alone_is_ordered_by_rank(tmp_path):
    rows = read(tmp_path / "text", "u-2 two\nu-1 one\n")
    assert hypotheses(rows) == [("u", "speech", "one", None), ("u", "speech", "two", None)]


def test_a_missing_kaldi_cost_is_named(tmp_path):
    path = write_source(tmp_path, "kaldi")
    (tmp_path / "lm_cost").write_text("u-1 3\n")
    with pytest.raises(AafError, match='lm_cost: there is no line for "u-2"'):
        read(path)


def test_references_with_numbered_keys_are_no_kaldi_lists(tmp_path):
    (tmp_path / "text").write_text("anna-12 one\nanna-13 two\nben-7 three\n")
    assert recognised_format(tmp_path / "text") is None


@pytest.mark.parametrize(
    "header",
    ["id,text,hyp1,score1,hyp2,score2", "Utt,Input,Hyp 1,Hyp 1 score,Hyp 2,Hyp 2 score"],
)
def test_a_wide_table_has_a_text_in_each_row(tmp_path, header):
    rows = read(
        tmp_path / "w.csv", f"{header},ref,speaker\nu,hi,a,0.6,,0.4,a,anna\nv,ho,c,1,,,d,ben\n"
    )
    assert hypotheses(rows) == [("u", "hyp", "a", 0.6), ("u", "hyp", "", 0.4), ("v", "hyp", "c", 1)]
    assert (rows.words, rows.columns) == (["hi", "ho"], {"speaker": ["anna", "ben"]})
    assert rows.references.layers == {"hyp": {"u": {"a": 1}, "v": {"d": 1}}}


def test_a_row_of_sums_below_a_wide_table_is_no_text(tmp_path, caplog):
    assert read(tmp_path / "w.csv", "id,hyp1,p1,hyp2,p2\nu,a,1,b,0\nTotal,,1,,0\n").ids == ["u"]
    assert 'The row "Total" has no hypotheses' in caplog.text


def test_a_wide_table_with_two_series_of_words_asks_which(tmp_path):
    text = "id,de1,en1,score1,de2,en2,score2\nu,a,b,1,c,d,0\n"
    with pytest.raises(AafError, match=r"numbered: de, en and score.*--column value=de"):
        read(tmp_path / "w.csv", text)
    assert read(tmp_path / "w.csv", columns={"value": "en"}).values == ["b", "d"]


def test_numbered_scores_beside_one_value_are_our_own_table(tmp_path):
    rows = read(tmp_path / "t.csv", "id,hyp,score1,score2\nu,a,1,2\nu,b,3,4\n")
    assert scores(rows) == {"score1": [1, 3], "score2": [2, 4]}


@pytest.mark.parametrize("footer", ["Total,,1.0", "```"])
def test_a_footer_below_our_table_is_no_text(tmp_path, footer):
    rows = read(tmp_path / "t.csv", f"text_id,value,confidence\nu,a,0.6\nu,,0.4\n{footer}\n")
    assert (rows.ids, rows.values) == (["u"], ["a", ""])


@pytest.mark.parametrize("grades", ['{"a": 0, "b": 2}', '{"a": "0", "b": "2"}'])
def test_qrels_may_be_json(tmp_path, grades):
    (tmp_path / "run").write_text("q Q0 a 1 2 s\nq Q0 b 2 1 s\n")
    (tmp_path / "qrels.json").write_text(f'{{"q": {grades}}}')
    dataset = open_dataset(tmp_path / "run", references=tmp_path / "qrels.json")
    assert dataset.references.layers == {"document": {"q": {"a": 0, "b": 2}}}
