import pytest
from PySide6.QtCore import Qt

from aaf_desktop.basics.result_table import Table
from aaf_desktop.gui.parts.table_view import TableView

LONG = Table("t", "T", ["Text", "Figure"], [[f"t{n}", n * 7 % 10] for n in range(5000)])


@pytest.fixture
def view(qtbot, jobs):
    made = TableView("Table", jobs)
    qtbot.addWidget(made)
    made.show_table(LONG)
    return made


def test_a_long_table_is_sorted_by_a_job_and_ties_keep_their_order(view, jobs, settle):
    view.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    assert view.rows.order[:2] == [0, 1]
    settle(jobs)
    assert view.rows.order == sorted(range(5000), key=lambda n: -LONG.rows[n][1])


def test_a_late_order_is_not_put_on_another_table(view, jobs, settle):
    view.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    view.show_table(Table("u", "U", ["Text"], [["one"]]))
    settle(jobs)
    assert view.rows.order == [0]
