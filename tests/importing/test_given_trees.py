"""An import builds the tree that it is given, and knows a text by its id."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop import AafError, diagnose, import_hypotheses, open_dataset, rated_paths, score_run
from aaf_desktop.sources.texts_to_explore import read_texts
from aaf_desktop.trees.text_ids import text_id_for
from tests.given import imported, rows_of

TWO_STAGES = """
text_id,layer,id,parent,value,confidence,correct
q,asr,a,,left,0.6,no
q,asr,b,,lift,0.4,yes
q,intent,,a,turn,0.5,no
q,intent,,b,raise,0.9,yes
"""


def figures(table, **options):
    found = diagnose(imported(table, **options))
    return found.greedy, found.chosen, found.best


def best(dataset, text=0):
    return next(rated_paths(dataset[text])).result


def like_texts():
    """Two texts whose generated ids are equal."""
    seen = {}
    for text in (f"wake me up at seven {n}" for n in range(10_000)):
        if (first := seen.setdefault(text_id_for(text), text)) != text:
            return first, text
    raise AssertionError("no two ids are equal")


@pytest.fixture
def read(tmp_path):
    def opened(text, name="lists.csv", **options):
        (tmp_path / name).write_text(text, "utf-8")
        return open_dataset(tmp_path / name, **options)

    return opened


def test_each_alternative_in_the_last_layer_is_a_path_however_many():
    rows = [{"text": "t", "value": n, "confidence": -n, "correct": n == 299} for n in range(300)]
    assert (imported(rows).path_counts, figures(rows)) == ([300], (0, 0, 1))


def test_greedy_comes_from_the_tree_and_the_strategy_none_gives_it_alone():
    assert figures(TWO_STAGES) == (0, 1, 1)
    alone = imported(TWO_STAGES, preset="none")
    assert (alone.path_counts, best(alone)) == ([1], [["left"], ["turn"]])
    assert imported(TWO_STAGES, budget=1).path_counts == [1]


@pytest.mark.parametrize("word", ["", "x"], ids=["given", "combined"])
@pytest.mark.parametrize(
    ("final", "chosen"),
    [("yes", [["early"], []]), ("", [["think"], ["late"]]), ("no", [["think"], ["late"]])],
)
def test_a_path_that_ends_early_is_shown_and_chosen_only_if_it_is_final(
    caplog, word, final, chosen
):
    table = (
        f"text_id,layer,id,parent,value,confidence,final,word\nq,one,a,,early,0.9,{final},\n"
        f"q,one,b,,think,0.1,,\nq,two,,b,late,0.2,,{word}"
    )
    data = imported(table)
    assert (data.path_counts, best(data)) == ([2], chosen)
    assert ("1 path ends before the last layer" in caplog.text) == (final == "")
    assert data[0].path(0).leaf.note == {"yes": "", "": "not expanded", "no": "pruned"}[final]


def test_greedy_that_ends_on_a_pruned_node_is_wrong_whatever_its_label():
    table = (
        "text_id,id,parent,value,confidence,final,correct\nq,a,,x,9,no,yes\nq,b,,y,1,,\n"
        "q,,b,z,1,,yes"
    )
    assert figures(table) == (0, 1, 1)


def test_nothing_below_a_pruned_node_is_chosen():
    table = "text_id,id,parent,value,confidence,final\nq,a,,x,9,no\nq,,a,y,9,\nq,b,,z,1,"
    assert best(imported(table)) == [["z"], []]


def test_a_path_is_rated_by_its_own_confidences_and_not_by_what_it_rejected():
    table = (
        "text_id,id,parent,value,confidence\nq,1,,p,0.5\nq,2,,r,0.5\nq,,2,guess,0.34\n"
        "q,,2,b,0.33\nq,,2,c,0.33\nq,,1,sure,0.9\nq,,1,d,0.01"
    )
    assert best(imported(table)) == [["p"], ["sure"]]


def test_undeclared_confidences_within_0_and_1_are_multiplied_and_others_added(caplog):
    table = (
        "text_id,layer,id,parent,value,confidence\nq,a,1,,x,{}\nq,a,2,,y,0.55\n"
        "q,b,,1,lopsided,0.2\nq,b,,2,even,0.55"
    )
    assert best(imported(table.format(1)))[1] == ["even"]
    assert "in a and b are taken as probabilities" in caplog.text
    assert best(imported(table.format(1.6)))[1] == ["lopsided"]
    assert "in a are taken as scores" in caplog.text


def test_without_confidences_the_row_order_is_the_rank():
    assert figures("text_id,value,correct\nq,b,yes\nq,a,no\nr,b,no\nr,a,yes") == (0.5, 0.5, 1)


def test_texts_with_equal_words_keep_their_own_gold():
    table = (
        "text_id,text,value,confidence,correct\n1,yes,buy,0.9,yes\n1,yes,stop,0.1,no\n"
        "2,yes,buy,0.8,no\n2,yes,stop,0.2,yes\n3,yes,buy,1,"
    )
    found = diagnose(imported(table))
    assert (found.texts, found.greedy) == (2, 0.5)


@pytest.mark.parametrize("word", ["", "x"], ids=["given", "combined"])
def test_one_value_may_be_right_under_one_parent_and_wrong_under_another(word):
    table = (
        f"text_id,id,parent,value,confidence,correct,word\nq,a,,4,0.4,,\nq,b,,5,0.6,,\n"
        f"q,,a,done,0.9,yes,{word}\nq,,b,done,0.9,no,{word}"
    )
    assert figures(table) == (0, 0, 1)
    both = import_hypotheses(rows_of(table))
    assert score_run(both.runs[0], both)[1].f1.tolist() == [1, 0]


@pytest.mark.parametrize("labels", [("yes", "no"), ("no", "yes")])
def test_of_conflicting_labels_on_one_hypothesis_the_best_wins(caplog, labels):
    assert figures("text_id,value,confidence,correct\nq,a,0.6,{}\nq,a,0.4,{}".format(*labels)) == (
        1,
        1,
        1,
    )
    assert "1 value is marked differently" in caplog.text


def test_any_of_several_right_answers_is_right():
    assert figures("text_id,value,confidence,correct\nq,Rome,0.6,yes\nq,Roma,0.4,yes") == (1, 1, 1)


def test_a_value_and_a_texts_words_may_be_empty():
    data = imported("text_id,text,value,confidence\nu1,,,0.6\nu1,,hm,0.4")
    assert (data.words, best(data), diagnose(data, {"u1": ""}).greedy) == ([""], [[""]], 1)


def test_ids_are_text():
    data = imported("text_id,id,parent,value\nq,1,,x\nq,1.0,1,y\nq,1.10,1.0,z\nQ,1,,other")
    assert (data.ids, best(data)) == (["q", "Q"], [["x"], ["y"], ["z"]])


def test_a_later_text_with_the_same_generated_id_gets_the_same_suffix_everywhere(tmp_path):
    texts = like_texts()
    ids = imported([{"text": text, "value": "v"} for text in texts]).ids
    assert ids[0] == text_id_for(texts[0]) != ids[1]
    (tmp_path / "texts.txt").write_text("\n".join(texts))
    assert [text.id for text in read_texts(tmp_path / "texts.txt")] == ids


def test_further_columns_are_named_scores_or_describe_the_text():
    data = imported("text_id,value,confidence,lm,lm_cost,speaker\nq,a,0.6,-9,1,7\nq,b,0.4,-2,5,7")
    assert data[0].columns == {"speaker": "7"}
    assert list(diagnose(data, {"q": "b"}, rating="lm").ratings.items())[0] == ("lm", 1)  # noqa: RUF015
    assert diagnose(data, {"q": "a"}, rating="lm_cost").chosen == 1


@pytest.mark.parametrize("columns", [{}, {"confidence": "cost"}])
def test_a_column_called_cost_is_better_when_lower(columns):
    assert best(imported("text,layer,value,cost\nt,a,dear,9\nt,a,cheap,1", columns=columns)) == [
        ["cheap"]
    ]


def test_quotes_in_a_programs_tsv_are_text_and_in_a_spreadsheets_they_quote(read):
    def values(*cells):
        data = read(
            "".join(f"{t}\t{v}\n" for t, v in [("text", "value"), *(("t", c) for c in cells)]),
            "a.tsv",
        )
        return list(data.blocks[0].trees.values)

    assert values('" no', 'no "', '"x"') == ['" no', 'no "', '"x"']
    assert values('"say ""no"""', '"x"') == ['say "no"', "x"]


def test_one_decimal_comma_settles_its_column_and_spreadsheets_say_true_in_french(read):
    data = read(
        "text\tvalue\tconfidence\tcorrect\nt\ta\t-1,234\tFAUX\nt\tb\t-0,512\tVRAI\n", "a.tsv"
    )
    assert (data.blocks[0].trees.confidence.tolist(), diagnose(data).greedy) == (
        [-1.234, -0.512],
        1,
    )


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("cafe\u0301 for Bo now", 10),
        ("🎈🎈 for Bo now", 9),
        ("été for Bo now", 10),
        ("go for Bo now", 7),
    ],
)
def test_offsets_cover_their_word_however_the_program_counted(read, caplog, text, start):
    run = read(f"text,word,start,end,value\n{text},Bo,{start},{start + 2},person\n")[0]
    assert run.text[slice(*run.root.sets[0].span)] == "Bo"
    assert "do not cover" not in caplog.text


def test_offsets_that_miss_their_word_get_a_notice(read, caplog):
    read("text,word,start,end,value\ngo for Bo now,Bo,1,3,person\n")
    assert 'do not cover the word, as for "Bo" in line 2' in caplog.text


def test_a_mistyped_layer_is_refused_or_pointed_out(read, caplog):
    table = "text,layer,value\nt,speech,a\nt,{},b\n"
    with pytest.raises(AafError, match=r'line 3: the layer "speech\." differs from "speech"'):
        read(table.format("speech."))
    read(table.format("speech2"))
    assert "slip" not in caplog.text
    read(table.format("speach"))
    assert '"speach" in line 3 may be a slip for "speech"' in caplog.text


@pytest.mark.parametrize("value", ['{"n": 1' + "0" * 30 + ', "p": NaN}', "[" * 300 + "]" * 300])
def test_any_json_in_a_cell_is_read_or_refused_in_one_line(aaf, tmp_path, value):
    (tmp_path / "a.jsonl").write_text(
        f'{{"text": "t", "layer": "a", "confidence": 1, "value": {value}}}'
    )
    done = aaf("import", tmp_path / "a.jsonl", "-o", tmp_path / "out")
    assert done.code == 0 or (done.code, done.err.count("\n")) == (2, 1)


def test_markup_is_not_explored_line_by_line(tmp_path):
    (tmp_path / "texts.xml").write_text("<texts>\n<text>hello</text>\n</texts>")
    with pytest.raises(AafError, match="cannot be read from XML"):
        read_texts(tmp_path / "texts.xml")


def test_more_texts_than_the_limit_are_refused(read, monkeypatch):
    monkeypatch.setattr("aaf_desktop.basics.limits.TEXTS", 2)
    with pytest.raises(AafError, match="more texts than the limit of 2"):
        read("text_id,value\n1,a\n2,a\n3,a\n")


def test_blocks_of_any_size_give_the_same_figures(monkeypatch):
    rows = [
        row
        | {
            "text_id": f"q{n % 7}",
            "id": f"{n}{row['id']}" if row["id"] else "",
            "parent": f"{n}{row['parent']}" if row["parent"] else "",
        }
        for n in range(20)
        for row in rows_of(TWO_STAGES)
    ]
    whole = diagnose(imported(rows)).data()
    monkeypatch.setattr("aaf_desktop.importing.importer.BLOCK_NODES", 20)
    cut = imported(rows)
    assert (len(cut.blocks), diagnose(cut).data()) == (4, whole)


layers = st.lists(
    st.lists(st.sampled_from([0.1, 0.5, 0.9, ""]), min_size=1, max_size=3), min_size=3, max_size=3
)


@given(texts=st.lists(layers, min_size=1, max_size=3), budget=st.sampled_from([None, 8]))
def test_layers_without_parents_combine_in_columns_as_the_explorer_combines_them(
    monkeypatch, texts, budget
):
    rows = [
        {"text_id": text, "layer": f"l{depth}", "value": n, "confidence": confidence}
        for text, own in enumerate(texts)
        for depth, layer in enumerate(own)
        for n, confidence in enumerate(layer)
    ]

    def paths(data):
        return [
            (run.provenance.strategy, sorted((p.result, p.rating) for p in rated_paths(run)))
            for run in data
        ]

    quick = paths(imported(rows, budget=budget))
    with monkeypatch.context() as patch:
        patch.setattr("aaf_desktop.importing.tree_shapes.KEEPING_PRESETS", ())
        explored = imported(rows, budget=budget)
    assert (len(explored.blocks), paths(explored)) == (len(texts), quick)
