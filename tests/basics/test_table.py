from aaf_desktop.basics.result_table import Table


def test_a_figure_that_rounds_to_zero_has_no_sign():
    table = Table("gains", "Gains", ["Gain"], [], digits=2)
    assert [table.text(cell) for cell in (-0.004, -0.006, -1234.5)] == [
        "0.00",
        "-0.01",
        "-1,234.50",
    ]
