import pytest

from aaf_desktop import diagnose, open_dataset
from aaf_desktop.analysis.usual_metric import usual_metric


def lists(folder, layer, value, reference):
    (folder / "l.csv").write_text(f"text_id,layer,value\nt,{layer},{value}\n")
    (folder / "r.csv").write_text(f"text_id,{layer}\nt,{reference}\n")
    return open_dataset(folder / "l.csv", references=folder / "r.csv" if reference else None)


@pytest.mark.parametrize(
    ("layer", "reference", "metric"),
    [
        ("speech", "yes", "wer"),
        ("translation", "it goes on and on", "bleu"),
        ("document", "d1", "ndcg@10"),
        ("sequence", "it goes on and on", "wer"),
        ("answer", "the Rhine", None),
        ("speech", "", None),
    ],
)
def test_the_usual_metric_goes_by_the_layer_and_its_references(tmp_path, layer, reference, metric):
    assert usual_metric(lists(tmp_path, layer, "no", reference)) == metric


def test_what_exact_match_accepts_is_not_counted_as_never_offered(tmp_path):
    found = diagnose(lists(tmp_path, "answer", "Rhine.", "the Rhine"), metric="em")
    assert (found.best, found.lost) == (1, {"answer": 0, "never offered": 0})


@pytest.mark.parametrize("command", ["diagnose", "compare", "learn", "ranks", "report"])
def test_a_command_suggests_the_usual_metric_unless_one_is_named(aaf, tmp_path, command):
    lists = tmp_path / "nbest.out"
    lists.write_text(
        "".join(f"{n} ||| a {w} ||| lm: -1 ||| -1\n" for n in range(10) for w in ("cat", "dog"))
    )
    (tmp_path / "reference.en").write_text("a big dog\n" * 10)
    more = {"compare": [lists], "report": ["-o", tmp_path / "report"]}.get(command, [])
    arguments = [command, lists, *more, "--references", tmp_path / "reference.en"]
    assert "measured with --metric bleu" in aaf(*arguments).err
    assert "--metric bleu" not in aaf(*arguments, "--metric", "accuracy").err
