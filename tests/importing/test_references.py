import pytest

from aaf_desktop import AafError, open_dataset
from aaf_desktop.importing.attaching_gold import with_references
from tests.given import imported

LISTS = """
text_id,text,layer,id,parent,value,confidence
u1,first,speech,a,,play some jazz,0.6
u1,first,intent,,a,music,0.5
u2,second,speech,a,,call my mum,0.6
u2,second,intent,,a,phone,0.5
"""
SPEECH = {"speech": {"u1": ["play some chess"], "u2": ["call mum"]}}


@pytest.fixture
def read(tmp_path):
    def references(name, text, lists=LISTS, **options):
        (tmp_path / name).write_text(text, "utf-8")
        found = with_references(imported(lists), tmp_path / name, **options)
        layers = found.references.layers.items()
        return {layer: {key: list(own) for key, own in texts.items()} for layer, texts in layers}

    return references


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("r.csv", "text_id,Speech\nu2,call mum\nu1, play some chess \n"),
        ("r.csv", "utt;transcript\nu1;play some chess\nu2;call mum\n"),
        ("r.csv", "text,speech\nfirst,play some chess\nsecond,call mum\n"),
        ("r.tsv", "u1\tplay some chess\nu2\tcall mum\n"),
        ("text", "u2 call mum\n\nu1  play some chess\n"),
        ("r.txt", "play some chess\ncall mum\n"),
        ("ref.trn", "call mum (u2)\nplay some chess (u1)\n"),
        ("ref.trn", "call mum\t(anna-1-u2)\nplay some chess\t(ben-u1)\n"),
        ("r.json", '{"u1": "play some chess", "u2": ["call mum"]}'),
        ("r.json", '["play some chess", "call mum"]'),
        (
            "r.jsonl",
            '{"id": "u1", "answers": ["play some chess"]}\n{"id": "u2", "answers": ["call mum"]}',
        ),
    ],
)
def test_references_find_their_texts_and_their_layer(read, name, text):
    assert read(name, text) == SPEECH


@pytest.mark.parametrize(
    "text",
    [
        "id,intent\nu1,music\nu1,games\n",
        "id,intent1,intent2\nu1,music,games\n",
        "id,ref_1,ref_2\nu1,music,games\n",
    ],
)
def test_further_rows_and_numbered_columns_are_alternatives(read, text):
    assert read("r.csv", text) == {"intent": {"u1": ["music", "games"]}}


def test_several_files_are_alternatives(tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(f"u1 {name}\n")
    data = open_dataset(imported(LISTS), references=[tmp_path / "a", tmp_path / "b"])
    assert list(data.right_values("u1", "intent")) == ["a", "b"]


def test_other_columns_describe_the_texts(tmp_path):
    (tmp_path / "r.csv").write_text("id,intent,room\nu1,music,hall\nu2,phone,\n")
    data = open_dataset(imported(LISTS), references=tmp_path / "r.csv")
    assert (list(data.references.layers), data.column("room")) == (["intent"], ["hall", ""])


def test_an_option_overrides_the_resemblance(read):
    text = "id,transcript\nu1,play some chess\n"
    assert list(read("r.csv", text, columns={"intent": "transcript"})) == ["intent"]
    assert list(read("r.txt", "u1 play some chess\n", layer="intent")) == ["intent"]


def test_references_that_resemble_a_draft_and_its_final_version_alike_go_to_the_last(read):
    lists = "text_id,layer,id,parent,value\nu1,draft,1,,a b c d e f\nu1,final,,1,a b c d e"
    assert list(read("text", "u1 a b c d e f\n", lists)) == ["final"]


def test_an_id_alone_on_its_line_is_an_empty_reference(read):
    assert read("text", "u1 play\nu2\n", layer="speech") == {"speech": {"u1": ["play"], "u2": [""]}}


def test_sentences_that_end_in_brackets_keep_them(read):
    found = read("r.txt", "play (laughs)\ncall (sic)\n", layer="speech")
    assert found == {"speech": {"u1": ["play (laughs)"], "u2": ["call (sic)"]}}


def test_lines_belong_to_numbered_sentences_even_if_they_begin_with_a_number(read):
    lists = "text_id,value\n0,a\n1,b\n2,c"
    assert read("r.txt", "1 apple\npear\nfig\nplum\n", lists)["result"]["0"] == ["1 apple"]
    assert read("r.txt", "2\n0\n1\n", lists)["result"]["0"] == ["2"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r.txt", "one\ntwo\nthree\n", "3 references without ids for 2 texts"),
        ("text", "x1 play\nx2 call\n", 'for other texts: their ids read "x1"'),
        (
            "r.csv",
            "id,colour,size\nu1,red,big\n",
            "no column is named like a layer.*--reference-column",
        ),
        ("r.json", '{"u1": [["a"]]}', 'id "u1": a reference must be a value'),
        ("ref.trn", "play (x1)\ncall (x2)\n", 'for other texts: their ids read "x1"'),
        ("r.txt", "\n", "the file is empty"),
    ],
)
def test_references_that_do_not_fit_are_refused_with_the_cause(read, name, text, message):
    with pytest.raises(AafError, match=f"{name}.*{message}"):
        read(name, text)


def test_a_comment_above_the_references_is_quoted_as_the_golds_origin(tmp_path):
    (tmp_path / "r.csv").write_text("# These are model-labelled.\ntext_id,result\nu1,a\n")
    lists = imported("text_id,value,correct\nu1,a,\nu2,b,yes")
    judgments = with_references(lists, tmp_path / "r.csv").judgments
    assert judgments.model_labelled
    assert judgments.origin.endswith("These are model-labelled.")
    own = judgments.with_origins(lists.blocks[0].keys[1])
    assert [judgment.model_labelled for judgment in own.values()] == [False]
