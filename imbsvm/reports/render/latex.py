"""Tables, figures and whole reports as LaTeX, for documents of one column or two."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from imbsvm.reports.names import MARK
from imbsvm.reports.render.blocks import Answer, Block, Cell, Drawing, Items, Report, Table, Text, flattened
from imbsvm.reports.render.tables import left_aligned, one_line, shown_rows

# Widths in points. A table is set in 8-point type, and is cut into parts rather than shrunk below 7.
COLUMN, ONE_COLUMN_PAGE, TWO_COLUMN_PAGE = 229, 345, 469  # of the article class; journals differ little
LEAST_SCALE = 7 / 8
CHARACTER, CAPITAL, NARROW, BOLD, COLUMN_GAP = 4.3, 6.1, 2.5, 3, 6
ROWS_PER_PAGE = 42  # which leaves room for a caption and notes
HEADER_WORD = 9  # characters from which a heading with a space in it takes two lines
FLOATS_AT_ONCE = 36  # LaTeX can hold back only so many

START = r"""% Compiles as it is, or by \input in a document that loads booktabs and graphicx.
\expandafter\ifx\csname @nodocument\endcsname\relax\def\imbsvmend{}\else
\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{booktabs,graphicx}
\begin{document}\def\imbsvmend{\end{document}}\fi
\providecommand{\resizebox}[3]{\makebox[#1]{#3}}
"""
FOLDER = r"""% From another folder, say first where the figures are: \newcommand{\imbsvmfolder}{path/to/report/}
\providecommand{\imbsvmfolder}{}
\suppressfloats[t]
"""
END = "\\imbsvmend\n"


def to_latex(table: Table) -> str:
    """A file with the table as a booktabs float, or as several if it is too long or too wide for a page."""
    return START + _table(table) + END


def document(report: Report, widths: Mapping[str, float]) -> str:
    """A file with the report's findings, tables and figures. `widths` gives each figure's width in inches."""
    parts, floats = [START, FOLDER], 0
    for section in (section for section in report.sections if section.in_latex):
        heading = f"\\subsection*{{{latex(section.title)}}}\n"  # only above prose, as floats go where they fit
        parts.append(f"% {latex(section.title)}")
        for block in flattened(section.blocks, folded=False):
            match block:
                case Table() if block.name:
                    parts.append(_table(block))
                    floats += parts[-1].count(r"\caption")
                case Drawing():
                    parts.append(_figure(block, 72 * widths[block.name]))
                    floats += 1
                case _ if paragraphs := _paragraphs(block):
                    parts += [heading, *(f"{paragraph}\n" for paragraph in paragraphs)]
                    heading = ""
            if floats >= FLOATS_AT_ONCE:
                parts.append("\\clearpage\n")
                floats = 0
    return "\n".join(filter(None, [*parts, END]))


def _paragraphs(block: Block) -> list[str]:
    match block:
        case Text(style="" | "lead" | "banner"):
            return [latex(block.text)]
        case Text(style="verdict"):
            return [rf"\textbf{{{latex(block.text)}}}"]
        case Items() if block.style != "advice":
            return list(map(latex, block.lines))
        case Answer():
            return [rf"\paragraph{{{latex(block.question)}}} {block.word} {latex(' '.join(block.evidence))}"]
    return []


def _figure(drawing: Drawing, width: float) -> str:
    kind = "figure" if width * LEAST_SCALE <= COLUMN else "figure*"
    size = rf"width=\ifdim\linewidth<{width:.0f}pt\linewidth\else{width:.0f}pt\fi,height=.8\textheight,keepaspectratio"
    return (
        f"\\begin{{{kind}}}[tp]\n\\centering\n\\includegraphics[{size}]{{\\imbsvmfolder figures/{drawing.name}.pdf}}\n"
        f"\\caption{{{latex(' '.join([drawing.caption, *drawing.notes]))}}}\n"
        f"\\label{{fig:{drawing.label or drawing.name}}}\n\\end{{{kind}}}\n"
    )


def _table(table: Table) -> str:
    """If the table needs more parts on a narrow page than on a wide one, the document's own width decides."""
    widths = [_column_width(table, j) for j in range(len(table.header))]
    narrow, wide = (_parts(widths, table.keys, page / LEAST_SCALE) for page in (ONE_COLUMN_PAGE, TWO_COLUMN_PAGE))
    kind = "table" if sum(widths) * LEAST_SCALE <= COLUMN else "table*"
    if len(narrow) == len(wide):
        return "".join(_floats(table, narrow, kind))
    needed = LEAST_SCALE * max(sum(widths[j] for j in part) for part in wide)
    whole, cut = ("".join(_floats(table, parts, kind)) for parts in (wide, narrow))
    return f"\\ifdim\\textwidth>{needed - 1:.0f}pt\n{whole}\\else % the same table for a narrow page\n{cut}\\fi\n"


def _column_width(table: Table, j: int) -> float:
    texts = [
        *_heading_lines(table.header[j]),
        *((row[j].short or row[j].text).replace(" ± ", "N") for row in (*table.rows, *table.footer)),
    ]
    widths = (sum(CAPITAL if c.isupper() else NARROW if c in " .,-il" else CHARACTER for c in text) for text in texts)
    return max(widths) + BOLD * any(row[j].bold for row in table.rows) + COLUMN_GAP


def _parts(widths: Sequence[float], keys: int, room: float) -> list[list[int]]:
    """The fewest equal runs of columns that fit, each after the columns that name the rows."""
    others = range(keys, len(widths))
    parts = [list(range(len(widths)))]
    for count in range(1, len(others) + 1):
        size = math.ceil(len(others) / count)
        parts = [[*range(keys), *others[start : start + size]] for start in range(0, len(others), size)]
        if all(sum(widths[j] for j in part) <= room for part in parts):
            break
    return parts


def _floats(table: Table, parts: Sequence[Sequence[int]], kind: str) -> Iterator[str]:
    pages = math.ceil(max(len(table.rows), 1) / ROWS_PER_PAGE)
    length, left = math.ceil(max(len(table.rows), 1) / pages), left_aligned(table)
    for number, (columns, page) in enumerate((part, page) for part in parts for page in range(pages)):
        body = shown_rows(replace(table, rows=table.rows[page * length : (page + 1) * length]))
        footer = table.footer if page == pages - 1 else []
        sides = ["l" if left[j] else "r" for j in columns]
        caption = rf"\caption{{{latex(table.caption)}}}\label{{tab:{table.label or table.name}}}"
        lines = [
            rf"\begin{{{kind}}}[tp]",
            r"\centering",
            (r"\addtocounter{table}{-1}\caption[]{Continued.}" if number else caption) + r"\smallskip",
            r"\footnotesize\setlength{\tabcolsep}{3pt}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{''.join(sides)}}}",
            r"\toprule",
            " & ".join(_heading(table.header[j], side) for j, side in zip(columns, sides, strict=True)) + r" \\",
            r"\midrule",
            *(" & ".join(_cell(row[j]) for j in columns) + r" \\" for row in body),
            *([r"\midrule"] if footer else []),
            *(" & ".join(_cell(row[j]) for j in columns) + r" \\" for row in footer),
            r"\bottomrule",
            r"\end{tabular}}",
            *([rf"\par\smallskip\raggedright {latex(' '.join(table.notes))}"] if table.notes else []),
            rf"\end{{{kind}}}",
        ]
        yield "\n".join(lines) + "\n"


def _heading_lines(text: str) -> list[str]:
    spaces = [i for i, character in enumerate(text) if character == " "]
    if len(text) <= HEADER_WORD or not spaces:
        return [text]
    middle = min(spaces, key=lambda i: abs(2 * i - len(text)))
    return [text[:middle], text[middle + 1 :]]


def _heading(text: str, side: str) -> str:
    first, *second = map(latex, _heading_lines(text))
    return rf"\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{first}\\{second[0]}\end{{tabular}}" if second else first


def _cell(cell: Cell) -> str:
    if cell.number is None:
        value, spread = latex(cell.short or cell.text), ""
    else:
        value, _, spread = re.sub("^-", "$-$", cell.text).partition(" ± ")
    return (rf"\textbf{{{value}}}" if cell.bold else value) + (rf"$\pm${spread}" if spread else "")


SIGNS = {
    **{sign: "\\" + sign for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*()"},  # not to be taken for an argument of the \\ or rule before them
    **{chr(0x2080 + digit): f"$_{digit}$" for digit in range(10)},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "√": r"$\surd$",
    MARK: r"$^\dagger$",
}
ACCENTS = set("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327")
LETTERS = set("ßæÆøØœŒłŁ\u2013\u2014\u2018\u2019\u201c\u201d")
GREEK = "GREEK SMALL LETTER "


def latex(text: str) -> str:
    """Text that LaTeX sets as it is."""
    escaped = "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))
    return re.sub(r"(?<=.)\{([()])\}", r"\1", escaped).replace("--", "-{}-")


def _character(character: str) -> str:
    """What pdflatex can set without further packages; anything else is written as its code point."""
    if character in SIGNS or character.isascii():
        return SIGNS.get(character, character)
    base, *accents = list(unicodedata.normalize("NFD", character))
    accented = base.isascii() and ord(character) < 0x180 and ACCENTS.issuperset(accents)
    if character.isprintable() and (accented or character in LETTERS):
        return character
    letter = unicodedata.name(character, "").removeprefix(GREEK)
    if letter.isalpha() and letter != "OMICRON" and unicodedata.name(character).startswith(GREEK):
        return f"$\\{letter.lower().replace('lamda', 'lambda')}$"
    return f"{{[}}U+{ord(character):04X}{{]}}"
