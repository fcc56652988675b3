"""Sizes beyond which input is refused at once. All lie above anything real."""

FILE_BYTES = 8 * 2**30
"""A run file, or the unpacked columns of a compact one."""

TEXT_FILE_BYTES = 2**30
"""Any file that is decoded in memory, after unpacking."""

LINE_CHARACTERS = 2**27
"""In a file that is read line by line."""

SHEET_CELLS = 50_000_000
"""From a workbook's cell A1 to the last filled row and column."""

PARQUET_CELLS = 500_000_000
"""Rows times columns. A tiny file can hold any number of equal ones."""

JSON_DEPTH = 1024
"""Set by the parser."""

TEXTS = 1_000_000
"""In one source file."""

NAMED_SCORES = 500

LAYERS = 200
TEXT_CHARACTERS = 20_000
PATHS = 5_000_000
"""The default for an exploration; the user may raise it."""

SAMPLES = 10_000
"""Of one agent, on one branch."""

CONCURRENCY = 512
"""Each call that is under way has a thread."""
