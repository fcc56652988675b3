import os
import threading
from pathlib import Path

import pytest

from aaf_desktop.basics.errors import AafError
from aaf_desktop.files.outputs import (
    FOLDER,
    PLOT,
    RUN,
    UNMARKED,
    WouldOverwrite,
    check_outputs,
    json_kind,
    table_kind,
)
from aaf_desktop.files.places import SAMPLES
from aaf_desktop.files.tables.table_files import write_table
from aaf_desktop.files.writing import remove_abandoned_drafts, write_text, writing
from aaf_desktop.views.plots.style import PLOT_FORMATS, save_plot

RUNS = SAMPLES / "language"


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.json"
    path.write_text('{"name": "mine"}')
    return path


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_refused_under_any_of_its_names(tmp_path, link):
    run = tmp_path / "run.json"
    run.write_bytes((RUNS / "01-court.none.json").read_bytes())
    link(run, tmp_path / "other.json")
    with pytest.raises(WouldOverwrite, match="one of the inputs"):
        check_outputs([(tmp_path / "other.json", RUN)], [None, run])


def test_two_outputs_cannot_share_a_file_that_does_not_exist_yet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(WouldOverwrite, match="two outputs"):
        check_outputs([(tmp_path / "a.csv", UNMARKED), (Path("a.csv"), UNMARKED)])


@pytest.mark.parametrize("kind", [RUN, PLOT, UNMARKED, json_kind("a rating", "rating")])
def test_a_file_of_another_kind_needs_force_unless_it_is_empty(notes, kind):
    with pytest.raises(WouldOverwrite, match="--force"):
        check_outputs([(notes, kind)])
    check_outputs([(notes, kind)], [notes], force=True)
    notes.write_text("")
    check_outputs([(notes, kind)], [notes])


def test_runs_are_recognised_in_both_formats_and_their_gold_is_not():
    assert RUN.recognise(RUNS / "01-court.none.json")
    assert RUN.recognise(RUNS / "01-court.beam.aaf")
    assert not RUN.recognise(RUNS / "judgments.json")


@pytest.mark.parametrize("suffix", PLOT_FORMATS)
def test_a_saved_plot_is_recognised(tmp_path, suffix):
    save_plot(lambda figure, palette: figure.subplots(), tmp_path / f"plot.{suffix}")
    assert PLOT.recognise(tmp_path / f"plot.{suffix}")


def test_a_table_is_known_by_the_start_of_its_header(tmp_path):
    write_table(tmp_path / "a.csv", ["text", "rank", "Größe"], [])
    assert table_kind("ranks", ["text", "rank"]).recognise(tmp_path / "a.csv")
    assert not table_kind("gold", ["text", "layer"]).recognise(tmp_path / "a.csv")


def test_no_force_turns_a_file_into_a_folder_or_back(notes):
    with pytest.raises(AafError, match="a folder is needed"):
        check_outputs([(notes, FOLDER)], force=True)
    with pytest.raises(AafError, match="this is a folder"):
        check_outputs([(notes.parent, RUN)], force=True)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_device_is_written_to_and_not_replaced(tmp_path):
    pipe, heard = tmp_path / "pipe", []
    os.mkfifo(pipe)
    check_outputs([(pipe, UNMARKED), (pipe, RUN)], [pipe])
    listener = threading.Thread(target=lambda: heard.append(pipe.read_text()), daemon=True)
    listener.start()
    write_text(pipe, "through")
    listener.join(10)
    assert heard == ["through"]
    assert pipe.is_fifo()


def test_writing_through_a_link_keeps_the_link(notes):
    link = notes.with_name("link.json")
    link.symlink_to(notes)
    write_text(link, "new")
    assert link.is_symlink()
    assert notes.read_text() == "new"


def test_a_read_only_file_is_replaced_by_no_writer(notes):
    notes.chmod(0o444)
    with pytest.raises(AafError, match="read-only"):
        write_text(notes, "other")
    assert (notes.read_text(), list(notes.parent.iterdir())) == ('{"name": "mine"}', [notes])


def test_a_private_file_stays_private_when_it_is_replaced(notes):
    notes.chmod(0o600)
    mode = notes.stat().st_mode
    write_text(notes, "other")
    assert notes.stat().st_mode == mode


def test_a_draft_that_is_being_written_is_not_tidied_away(notes):
    with writing(notes) as file:
        remove_abandoned_drafts(notes.parent)
        file.write(b"other")
    assert notes.read_text() == "other"
