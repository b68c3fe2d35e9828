"""Delimited text: CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from imbsvm.datasets.layout import Row, arrange
from imbsvm.datasets.numerals import is_word
from imbsvm.datasets.table import Table, tidy

DELIMITERS = "\t;|, "  # the first wins a tie; a space stands for any run of white space
SAMPLE_LINES = 60


def read_delimited(text: str, source: str, header: bool | None, delimiter: str | None) -> Table:
    lines = io.StringIO(text, newline=None).readlines()
    if lines and (hint := re.match(r'"?sep=(.)', lines[0], re.IGNORECASE)):  # Excel's way to name the delimiter
        delimiter, lines[0] = delimiter or hint[1], "\n"
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(delimiter or "", delimiter)
    if delimiter is None:
        sample = list(islice(filter(str.strip, lines), SAMPLE_LINES))
        delimiter = max(DELIMITERS, key=lambda candidate: _fitness(sample, candidate))
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise ValueError(f"--delimiter takes one character, or 'tab' or 'space', not {delimiter!r}.")
    return arrange(list(_rows(lines, delimiter, source)), source, header, delimiter=delimiter)


def _reader(lines: list[str], delimiter: str, strict: bool = False) -> Any:
    if delimiter == " ":
        lines = [line.strip().replace("\t", " ") + "\n" for line in lines]
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _rows(lines: list[str], delimiter: str, source: str) -> Iterator[Row]:
    reader, start = _reader(lines, delimiter), 0
    try:
        for cells in reader:
            if reader.line_num > start + 1:  # a line break in quotes, unless a stray quote swallowed the next rows
                next(_reader(lines[start : reader.line_num], delimiter, strict=True))
            yield Row(start + 1, [tidy(cell) for cell in cells])
            start = reader.line_num
    except csv.Error as error:
        raise ValueError(f"{source}, line {start + 1}: a quotation mark is not closed properly ({error}).") from None


def _fitness(sample: list[str], delimiter: str) -> float:
    """Higher for a delimiter that gives rows of one length, leaves numbers whole and no other delimiter behind."""
    try:
        rows: list[list[str]] = [next(_reader([line], delimiter), []) for line in sample]
    except csv.Error:
        return 0
    lengths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if not lengths:
        return 0
    length, regular = lengths.most_common(1)[0]
    cells = [cell.strip() for row in rows if len(row) == length for cell in row[:100]]
    flaws = sum(1 + any(other in cell for other in DELIMITERS.strip(" ")) for cell in cells if is_word(cell))
    return regular / len(sample) * (2.5 - flaws / len(cells))
