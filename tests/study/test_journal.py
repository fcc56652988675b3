import errno
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aaf_desktop.basics.errors import AafError
from aaf_desktop.study.asking.journal import (
    CannotSave,
    GivenAnswer,
    Journal,
    JournalEvent,
    read_journal,
)
from tests.mutations import SAVED_AS, damaged


def written(path, count=3):
    journal = Journal(path)
    for step in range(1, count + 1):
        journal.record(JournalEvent("answer", (f"q{step}é",), step, GivenAnswer(2, 1.5)))
    journal.close()
    return path.read_bytes()


def test_a_journal_cut_at_any_byte_keeps_its_whole_lines_and_goes_on(tmp_path):
    path = tmp_path / "journal"
    data = written(path, 2)
    for length in range(len(data) + 1):
        path.write_bytes(data[:length])
        whole = max(data[: length + 1].count(b"\n") - 1, 0)
        journal = Journal(path)
        assert len(journal.state.answers) == whole
        assert bool(journal.notice) == (length > 0 and b"\n" not in data[length - 1 : length + 1])
        journal.record(JournalEvent("answer", ("next",), 9, GivenAnswer(-2)))
        journal.close()
        journal = Journal(path)
        assert (len(journal.state.answers), journal.notice) == (whole + 1, "")
        journal.close()


def test_a_damaged_line_costs_only_itself_and_its_undo(tmp_path):
    path = tmp_path / "journal"
    lines = written(path).splitlines()
    path.write_bytes(b"\n".join([*lines[:3], b"\0\0\0", b'{"event":"undo","step":3}', b""]))
    journal = Journal(path)
    assert list(journal.state.answers) == ["q1é", "q2é"]
    assert "1 line" in journal.notice
    journal.close()


def test_a_second_window_is_refused_until_the_first_closes(tmp_path):
    first = Journal(tmp_path / "journal")
    with pytest.raises(AafError, match="another window"):
        Journal(tmp_path / "journal")
    first.close()
    Journal(tmp_path / "journal").close()


def test_an_answer_that_a_full_disk_refused_is_not_counted_then_or_later(tmp_path, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    journal = Journal(tmp_path / "journal")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(CannotSave, match="No space left"):
            journal.record(JournalEvent("answer", ("refused",), 1, GivenAnswer(2)))
    assert not journal.state.answers and not read_journal(journal.path).answers
    journal.record(JournalEvent("answer", ("kept",), 1, GivenAnswer(2)))
    journal.close()
    assert list(read_journal(journal.path).answers) == ["kept"]


def test_a_folder_that_cannot_be_made_is_explained(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CannotSave, match="cannot be saved here"):
        Journal(tmp_path / "file" / "journal")


def test_a_later_version_is_refused_and_left_alone(tmp_path):
    path, data = tmp_path / "journal", b'{"format":"aaf-journal","version":99}\n{"new'
    path.write_bytes(data)
    with pytest.raises(AafError, match="version 99"):
        Journal(path)
    assert path.read_bytes() == data


@pytest.mark.parametrize("way", sorted(SAVED_AS.keys() - {"decomposed"}))
def test_a_journal_saved_by_an_editor_is_read(tmp_path, way):
    path = tmp_path / "journal"
    path.write_bytes(SAVED_AS[way](written(path).decode()))
    assert list(read_journal(path).answers) == ["q1é", "q2é", "q3é"]


def test_another_kind_of_file_is_not_read_as_an_empty_journal(tmp_path):
    (tmp_path / "notes").write_text("some\nwords\n")
    with pytest.raises(AafError, match="not a journal"):
        read_journal(tmp_path / "notes")


@given(st.data())
def test_a_damaged_journal_opens_or_gives_our_error(tmp_path, data):
    path = tmp_path / "journal"
    path.unlink(missing_ok=True)
    path.write_bytes(data.draw(damaged(written(path))))
    try:
        journal = Journal(path)
    except AafError as error:
        assert error.file == str(path)
    else:
        assert len(journal.state.answers) <= 3
        journal.close()
