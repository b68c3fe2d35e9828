"""A table, and its files: CSV, Markdown and LaTeX. The `table` macro of the templates shows the same object."""

import csv
import io
import math
import re
import unicodedata
import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from imbsvm.reports.names import MARK

LATEX_ROWS_PER_PAGE = 56
LATEX_LONG = 40  # rows from which a table is set smaller


@dataclass(frozen=True)
class Cell:
    """A number or a piece of text. `Cell(None)` and NaN stand for a missing value."""

    value: float | str | None
    std: float | None = None
    format: str = ".2f"
    bold: bool = False
    verdict: str = ""  # this and the following are shown on the page only
    aside: str = ""  # a second line
    detail: str = ""  # opens on a click

    @property
    def number(self) -> float | None:
        return None if self.value is None or isinstance(self.value, str) or math.isnan(self.value) else self.value

    @property
    def spread(self) -> float | None:
        return None if self.number is None or self.std is None or math.isnan(self.std) else self.std

    @property
    def text(self) -> str:
        if isinstance(self.value, str):
            return self.value
        if self.number is None:
            return "n/a"
        return f"{self.number:{self.format}}" + ("" if self.spread is None else f" ± {self.spread:.2f}")


@dataclass
class Table:
    name: str  # of its files
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    keys: int = 1  # leading columns that name the row
    notes: list[str] = field(default_factory=list)  # quick run, protocol, reconstructed: written into every format


def bold_best(cells: Sequence[Cell], among: Collection[int] | None = None, higher_is_better: bool = True) -> list[Cell]:
    """Embolden the best of the cells at positions `among` (default: all), and any that prints the same."""
    shown = {
        i: float(f"{cell.number:{cell.format}}")
        for i, cell in enumerate(cells)
        if cell.number is not None and (among is None or i in among)
    }
    best = (max if higher_is_better else min)(shown.values(), default=math.nan)
    return [replace(cell, bold=shown.get(i) == best) for i, cell in enumerate(cells)]


def file_name(text: str) -> str:
    """A safe part of a file's name. Text that had to be changed gets a digest, so that two texts never share one."""
    safe = re.sub(r"[^a-z0-9_]", "_", text.lower())[:60]
    return safe if safe == text else f"{safe}_{zlib.crc32(text.encode()):08x}"


def save_table(table: Table, folder: Path) -> Table:
    """Write `name.csv`, `name.md` and `name.tex`."""
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, text in (("csv", to_csv(table)), ("md", to_markdown(table)), ("tex", to_latex(table))):
        (folder / f"{table.name}.{suffix}").write_text(text, encoding="utf-8", newline="")
    return table


def shown_rows(table: Table) -> list[list[Cell]]:
    """The rows with the first column blank where it repeats the row above, if several rows share it."""
    above = [None, *(row[0] for row in table.rows)]
    return [
        [Cell(""), *row[1:]] if table.keys > 1 and row[0] == previous else row
        for row, previous in zip(table.rows, above, strict=False)
    ]


def to_csv(table: Table) -> str:
    """Numbers as numbers, deviations in columns of their own, and the notes in the last column."""
    has_std = [any(row[j].spread is not None for row in table.rows) for j in range(len(table.header))]
    notes = [_inert(" ".join(table.notes).replace(f"{MARK} ", ""))] if table.notes else []
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    header = [
        _inert(name) + end for name, std in zip(table.header, has_std, strict=True) for end in ("", " std")[: 1 + std]
    ]
    writer.writerow(header + ["notes"] * len(notes))
    for row in table.rows:
        fields = [text for cell, std in zip(row, has_std, strict=True) for text in _csv_fields(cell)[: 1 + std]]
        writer.writerow(fields + notes)
    return out.getvalue()


def _csv_fields(cell: Cell) -> tuple[str, str]:
    if isinstance(cell.value, str):
        return _inert(cell.value), ""
    number = "" if cell.number is None else f"{cell.number:{cell.format.strip('+,')}}"
    return number, "" if cell.spread is None else f"{cell.spread:.2f}"


def _inert(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    text = text.replace(MARK, " (reconstructed)")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def to_text(table: Table) -> str:
    """Aligned columns for a terminal."""
    rows = [table.header, *([cell.text for cell in row] for row in shown_rows(table))]
    columns = [
        [(text.ljust if left else text.rjust)(max(map(len, column))) for text in column]
        for column, left in zip(zip(*rows, strict=True), left_aligned(table), strict=True)
    ]
    lines = ["  ".join(row).rstrip() for row in zip(*columns, strict=True)]
    return "\n".join([*lines, "", table.caption, *table.notes])


def to_markdown(table: Table) -> str:
    def line(texts: list[str]) -> str:
        return f"| {' | '.join(texts)} |"

    lines = [
        _markdown(table.caption),
        "",
        line([_markdown(name) for name in table.header]),
        line(["---" if left else "--:" for left in left_aligned(table)]),
        *(
            line([f"**{_markdown(c.text)}**" if c.bold else _markdown(c.text) for c in row])
            for row in shown_rows(table)
        ),
    ]
    if table.notes:
        lines += ["", _markdown(" ".join(table.notes))]
    return "\n".join(lines) + "\n"


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", " ".join(text.split()))


def left_aligned(table: Table) -> list[bool]:
    """Per column, whether it holds names or prose rather than numbers."""
    return [
        j < table.keys or all(re.match(r"[^\W\d_]|$", row[j].text) and row[j].text != "n/a" for row in table.rows)
        for j in range(len(table.header))
    ]


LATEX_START = r"""% Compiles as it is, or by \input in a document that loads booktabs (and graphicx, if wide).
\expandafter\ifx\csname @nodocument\endcsname\relax\def\imbsvmend{}\else
\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs,graphicx}
\begin{document}\def\imbsvmend{\end{document}}\fi
"""


def to_latex(table: Table) -> str:
    """A booktabs float, or several if the table is longer than a page."""
    parts = []
    for start in range(0, max(len(table.rows), 1), LATEX_ROWS_PER_PAGE):
        page = replace(table, rows=table.rows[start : start + LATEX_ROWS_PER_PAGE])
        rows = [
            [rf"\textbf{{{_latex(c.text)}}}" if c.bold else _latex(c.text) for c in row] for row in shown_rows(page)
        ]
        lines = [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{_latex(table.caption)}{' (continued)' if start else ''}}}",
            rf"\label{{tab:{table.name}{f'-{start}' if start else ''}}}\smallskip",
            r"\scriptsize\renewcommand{\arraystretch}{0.9}" if len(table.rows) > LATEX_LONG else r"\footnotesize",
            r"\setlength{\tabcolsep}{4pt}\providecommand{\resizebox}[3]{\makebox[#1]{#3}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join('l' if left else 'r' for left in left_aligned(table))}}}",
            r"\toprule",
            " & ".join(map(_latex, table.header)) + r" \\",
            r"\midrule",
            *(" & ".join(row) + r" \\" for row in rows),
            r"\bottomrule",
            r"\end{tabular}}",
            *([rf"\par\smallskip\raggedright {_latex(' '.join(table.notes))}"] if table.notes else []),
            r"\end{table}",
        ]
        parts.append("\n".join(lines) + "\n")
    return LATEX_START + "".join(parts) + "\\imbsvmend\n"


LATEX_SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*()"},  # not to be taken for an argument of the \\ or rule before them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    MARK: r"$^\dagger$",
}
LATEX_ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327")
LATEX_LETTERS = set("ßæÆøØœŒłŁ\u2013\u2014\u2018\u2019\u201c\u201d")
GREEK = "GREEK SMALL LETTER "


def _latex(text: str) -> str:
    escaped = "".join(map(_latex_character, unicodedata.normalize("NFC", " ".join(text.split()))))
    return re.sub(r"(?<=.)\{([()])\}", r"\1", escaped).replace("--", "-{}-")


def _latex_character(character: str) -> str:
    """What pdflatex can set without further packages; anything else is written as its code point."""
    if character in LATEX_SIGNS:
        return LATEX_SIGNS[character]
    base, *accents = list(unicodedata.normalize("NFD", character))
    accented = base.isascii() and ord(character) < 0x180 and LATEX_ACCENTS.issuperset(accents)
    if character.isprintable() and (accented or character in LATEX_LETTERS):
        return character
    letter = unicodedata.name(character, "").removeprefix(GREEK)
    if letter.isalpha() and letter != "OMICRON" and unicodedata.name(character).startswith(GREEK):
        return f"$\\{letter.lower().replace('lamda', 'lambda')}$"
    return f"{{[}}U+{ord(character):04X}{{]}}"
