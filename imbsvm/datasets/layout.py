"""Find the table among the rows of a text file or a sheet: its title, header, data and footer."""

from collections import Counter
from typing import Any, NamedTuple

from imbsvm.datasets.numerals import is_number, is_word
from imbsvm.datasets.table import SAMPLE_ROWS, Table, listing


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def reach(self) -> int:
        """The number of cells up to the last filled one."""
        return next((j for j in range(len(self.cells), 0, -1) if self.cells[j - 1]), 0)


class Body:
    """What the columns look like well inside the table, against which the rows at its edges are judged."""

    def __init__(self, rows: list[Row]) -> None:
        sample = rows[:SAMPLE_ROWS]
        lengths = Counter(len(row.cells) for row in sample if len(row.filled) > 1)
        self.length = max(lengths, key=lambda length: (lengths[length], length), default=1)
        full = [row for row in sample if len(row.cells) == self.length]
        self.counts = [Counter(filter(None, cells)) for cells in zip(*(row.cells for row in full), strict=True)]
        late = [row.cells for row in full[len(full) // 2 :][:50]]
        self.used = [j for j in range(self.length) if any(cells[j] for cells in late)]
        self.numeric = [
            j for j in self.used if sum(is_number(row[j]) for row in late) > 4 * sum(is_word(row[j]) for row in late)
        ]
        self.nominal = [j for j in self.used if len(self.counts[j]) <= self.counts[j].total() / 2]

    def is_remark(self, row: Row) -> bool:
        """A title, comment or footnote: words that do not span the table."""
        filled = row.filled
        if filled[0].startswith(("#", "%", "//")) and len(row.cells) != self.length:
            return True
        narrow = len(filled) < max(2, len(self.used) / 2) or len(row.cells) < self.used[-1]
        return narrow and is_word(filled[0]) and not self._recurs(row)

    def is_names(self, row: Row) -> bool:
        """Whether the row names the columns instead of holding data."""
        cells = dict(enumerate(row.cells))
        words = {j for j, cell in cells.items() if is_word(cell)}
        if not words and set(row.filled) == {"-"}:  # a row of units where nothing has one
            return True
        if not self.numeric:
            return self._recurs(row) < max(1, len(self.nominal) / 2)
        numbers = sum(is_number(cells.get(j, "")) for j in self.numeric)
        if len(words.intersection(self.numeric)) > numbers + self._recurs(row):
            return True
        # Numbers can be names too: wavelengths or years beside a named class, or the 0, 1, 2 that pandas writes.
        if len(row.filled) > 2 and row.filled == [str(j) for j in range(len(row.filled))]:
            return self.counts[-1][row.cells[-1]] == 1
        return bool(words.intersection(self.nominal)) and not self._recurs(row)

    def _recurs(self, row: Row) -> int:
        """How many of the row's words are common in their columns."""
        pairs, copies = zip(row.cells, self.counts, strict=False), max(1, self._copies(row))
        return sum(counts[cell] > copies and is_word(cell) for cell, counts in pairs)

    def _copies(self, row: Row) -> int:
        """How often a row of names is repeated, as where files were joined."""
        names = (j for j in self.numeric if j < len(row.cells) and is_word(row.cells[j]))
        return min((self.counts[j][row.cells[j]] for j in names), default=1)


def arrange(rows: list[Row], source: str, header: bool | None, unit: str = "line", **details: Any) -> Table:
    """The table in `rows`. Every row that is skipped, unless it is empty, is named in the table's notes."""
    rows = [row for row in rows if any(row.cells)]
    if not rows:
        raise ValueError(f"{source} is empty.")
    body = Body(rows)
    if len(body.used) < 2:
        raise ValueError(
            f"{source} has only one column. Separate columns by commas, semicolons, tabs, bars or spaces, "
            "or name the separator with --delimiter."
        )
    names, data = _split(rows, body, header)
    if not data:
        raise ValueError(f"{source} has no rows of data.")
    kept = {row.line for row in ([names, *data] if names else data)}
    skipped = [str(row.line) for row in rows if row.line not in kept]
    notes = [f"Skipped as title, remark or repeated header: {unit} {listing(skipped)}."] if skipped else []

    titles = names.cells if names else []
    if names and len(titles) == body.used[-1] and body.counts[0].total() == len(body.counts[0]):
        titles = ["", *titles]  # R leaves the name of its column of row names out of the header
    width = max(Row(0, titles).reach, min(body.length, max(row.reach for row in data)))
    if names and len(titles) < body.used[-1] + 1:
        raise ValueError(f"{source}, {unit} {names.line}: the header has {len(titles)} names for {width} columns.")
    for row in data:
        if len(row.cells) < width or any(row.cells[width:]):
            raise ValueError(
                f"{source}, {unit} {row.line}: ragged row of {len(row.cells)} cells, where the table has {width} "
                "columns. Complete or remove the row, and quote any cell that contains the separator."
            )
    titles = [*titles, *[""] * width]
    columns = list(zip(*(row.cells[:width] for row in data), strict=True))
    used = [j for j in range(width) if titles[j] or any(columns[j])]
    lines = [row.line for row in data]
    return Table(
        source, [titles[j] for j in used], [columns[j] for j in used], lines, unit, bool(names), notes=notes, **details
    )


def _split(rows: list[Row], body: Body, header: bool | None) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows of data."""
    start = 0
    candidates: list[Row] = []
    for row in rows:
        wordy = not any(map(is_number, row.cells))
        if not body.is_remark(row) or (candidates and not wordy):
            # Only columns of numbers can show that a further row of words, such as units, is not yet data.
            more = not candidates or (body.numeric and wordy)
            if header is False or not more or not body.is_names(row):
                break
            candidates.append(row)
        start += 1
    names = max(candidates, key=lambda row: (len(set(row.cells[: body.length]) - {""}), row.line), default=None)
    if header and names is None and start < len(rows):
        names, start = rows[start], start + 1
    data = [
        row
        for row in rows[start:]
        if not (names and row.cells == names.cells) and not (row.cells[0].startswith("#") and body.is_remark(row))
    ]
    while data and len(data[-1].filled) == 1 and " " in data[-1].filled[0] and body.is_remark(data[-1]):
        data.pop()
    return names, data
