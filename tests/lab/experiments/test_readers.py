from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.agents.qa.entries import AnswerSource, GoldAnswer
from aaf_desktop.basics.errors import AafError
from aaf_desktop.lab.experiments.choices import recognised_reader
from aaf_desktop.lab.experiments.readers import READERS
from tests.mutations import SAVED_AS, damaged

QUESTION = "Où est le café?"
FILES = {
    "UIUC": {
        "test.csv": ",class,question,sub_class\n0,NUM,When?,date\n1,NUM,How far?,dist\n",
        "train.csv": f',class,question,sub_class\n0,LOC,"{QUESTION}",city\n',
    },
    "UIUCLabels": {
        "TREC_10.label": "NUM:date When?\n\nABBR:exp What is it?",
        "train_5500.label.txt": f"LOC:city {QUESTION}\n",
    },
    "QAChave": {
        "questions.xml": f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE qa SYSTEM "absent.dtd">
<qa><pergunta id_org="1" tipo="LOCATION"><texto>
{QUESTION}
</texto><resposta n="2" docid="D">Ici</resposta><extracto n="1" resposta_n="2">Il est ici</extracto>
</pergunta><pergunta id_org="1" tipo="X"><texto/></pergunta></qa>"""
    },
    "WikiPassageQA": {
        "dev.tsv": "QID\tQuestion\tDocumentID\tDocumentName\tRelevantPassages\n"
        f'8\t{QUESTION}\t61\tA.html\t0,1\n9\t"Quoted" or not\t61\tA.html\t4',
        "document_passages.json": '{"61": {"0": "first", "1": "second"}}',
    },
    "Antique": {
        "antique-test-queries.txt": f'5\t{QUESTION}\n6\t"An open quote\n',
        "antique-test.qrel": "5 U0 5_0 4\n5 Q0 9_1 2\n",
        "antique-collection.txt": '5_0\t"Here\n9_1\t\n',
        "test-queries-blacklist.txt": "6\n",
    },
    "CSV": {
        "train.csv": f"My questions\n\nID;Question;Label;Answer;Level\n1;{QUESTION};Loc;ici;hard\n"
    },
    "JSONL": {
        "dev.jsonl": f'{{"question": "{QUESTION}", "context": "Ici.", "answers": '
        '{"text": ["Ici", "Ici"]}}\n\n'
        '{"question": "B", "context": "Ici.", "answers": [], "split": "Testing"}\n'
    },
}


def saved(folder, reader, encode=str.encode):
    for name, text in FILES[reader].items():
        (folder / name).write_bytes(encode(text))
    return folder


def entries(folder, reader):
    return list(READERS[reader].entries(saved(folder, reader)))


@pytest.mark.parametrize("reader", FILES)
def test_every_reader_gives_the_same_entries_however_the_files_were_saved(tmp_path, reader):
    expected = entries(tmp_path, reader)
    assert expected[0].question == QUESTION
    for encode in SAVED_AS.values():
        assert list(READERS[reader].entries(saved(tmp_path, reader, encode))) == expected
    assert list(READERS[recognised_reader(tmp_path)].entries(tmp_path)) == expected


@pytest.mark.parametrize("reader", FILES)
@given(data=st.data())
def test_damaged_files_give_entries_or_our_error(tmp_path, reader, data):
    file = saved(tmp_path, reader) / data.draw(st.sampled_from(list(FILES[reader])))
    file.write_bytes(data.draw(damaged(file.read_bytes())))
    with suppress(AafError):
        assert all(isinstance(e.question, str) for e in READERS[reader].entries(tmp_path))
        assert all(a.name for a in (READERS[reader].articles or (lambda path: []))(tmp_path))


@pytest.mark.parametrize("reader", [*FILES, "SQUAD"])
def test_a_folder_without_the_dataset_is_refused(tmp_path, reader):
    with pytest.raises(AafError, match="this folder holds no"):
        list(READERS[reader].entries(tmp_path))


def test_uiuc_puts_train_first_and_derives_the_type(tmp_path):
    found = [(e.answer_type, e.pre_evaluation_group) for e in entries(tmp_path, "UIUC")]
    assert found == [("LOCATION", "train"), ("TIME", "test"), ("MEASURE", "test")]
    (tmp_path / "test.csv").write_text("class,question\nHUMAN,Who?")
    with pytest.raises(AafError, match=r'test.csv, line 2: .* Did you mean "HUM"'):
        list(READERS["UIUC"].entries(tmp_path))


def test_chave_keeps_documents_snippets_and_empty_questions(tmp_path):
    first, second = entries(tmp_path, "QAChave")
    snippet = AnswerSource("1", text="Il est ici")
    assert first.answers == (GoldAnswer("Ici", "2", (AnswerSource("D"),), sentences=(snippet,)),)
    assert (second.question, second.answer_type) == ("", "X")


def test_wiki_passages_are_named_like_the_articles(tmp_path):
    first, second = entries(tmp_path, "WikiPassageQA")
    assert list(first.relevant) == [a.name for a in READERS["WikiPassageQA"].articles(tmp_path)]
    assert (second.question, second.relevant) == ('"Quoted" or not', ("61_4",))


def test_wiki_passages_may_be_saved_again_with_quotes(tmp_path):
    (file := tmp_path / "dev.tsv").write_text(
        '"QID"\t"Question"\t"Document ID"\t"Relevant Passages"\n"1"\t"A ""b""?"\t"6"\t"2,3"'
    )
    (entry,) = READERS["WikiPassageQA"].entries(file)
    assert (entry.question, entry.relevant) == ('A "b"?', ("6_2", "6_3"))


def test_a_row_without_a_question_is_refused(tmp_path):
    (file := tmp_path / "q.csv").write_text("id,question\n1,Why?\nTotal,")
    with pytest.raises(AafError, match="line 3: the row has no question"):
        list(READERS["CSV"].entries(file))


def test_antique_counts_only_good_answers_as_relevant(tmp_path):
    first, second = entries(tmp_path, "Antique")
    assert ([a.grade for a in first.answers], first.relevant) == ([4, 2], ("5_0",))
    assert second.question == '"An open quote'
    assert [a.text for a in READERS["Antique"].articles(tmp_path)] == ['"Here', ""]


def test_plain_tables_keep_other_columns_and_share_contexts(tmp_path_factory):
    (entry,) = entries(tmp_path_factory.mktemp("csv"), "CSV")
    assert [entry.value(n) for n in ("answer_type", "answer", "level")] == ["LOC", "ici", "hard"]
    first, second = entries(folder := tmp_path_factory.mktemp("jsonl"), "JSONL")
    (article,) = READERS["JSONL"].articles(folder)
    assert (first.answers, first.relevant) == ((GoldAnswer("Ici"),), (article.name,))
    assert (second.relevant, second.pre_evaluation_group) == ((), "test")


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [("big.csv", "question\n", "{}\n"), ("big.jsonl", "", '{{"question": "{}"}}\n')],
)
def test_a_table_is_streamed(tmp_path, name, header, row):
    (file := tmp_path / name).write_text(header + row.format("Why? " * 20) * 5000)
    with file.open("a") as end:
        end.write('"never closed')
    stream = READERS["CSV"].entries(file)
    assert next(stream).question.startswith("Why?")
    with pytest.raises(AafError, match="line 500"):
        list(stream)


@pytest.mark.parametrize(
    ("reader", "path", "splits"),
    [
        ("UIUC", "UIUC/UIUC_pt", {"train": 5457, "test": 500}),
        ("UIUC", "UIUC/UIUC_es", {"train": 5398, "test": 1349}),
        ("QAChave", "qa-chave", {"": 4380}),
        ("WikiPassageQA", "WikiPassageQA", {"train": 3332, "dev": 417, "test": 416}),
        ("Antique", "antique", {"train": 2426, "test": 200}),
        ("SQUAD", "squad", {"dev": 6078}),
        ("SQUAD", "squad/xquad.en.json", {"": 1190}),
    ],
)
def test_the_public_datasets_are_read_whole(reference, reader, path, splits):
    path = reference / "qa" / path
    assert recognised_reader(path) == reader
    assert Counter(e.pre_evaluation_group for e in READERS[reader].entries(path)) == splits


def test_the_native_labels_agree_with_the_tables(reference):
    tables, native = (
        [(e.answer_type, e.question_domain, e.pre_evaluation_group) for e in found]
        for name in ("UIUC", "UIUCLabels")
        for found in [READERS[name].entries(reference / "qa/UIUC/UIUC_en")]
    )
    assert tables == native
    assert Counter(kind for kind, *_ in native)["TIME"] == 265
