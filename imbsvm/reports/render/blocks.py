"""What a report is made of. Sections put these together, and each format has one way of showing each."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Cell:
    """A number or a piece of text. `Cell(None)` and NaN stand for a missing value."""

    value: float | str | None
    std: float | None = None
    format: str = ".2f"
    bold: bool = False
    short: str = ""  # stands for the text in LaTeX, where room is scarce
    verdict: str = ""  # this and the following are shown on the page only
    aside: str = ""  # a second line
    detail: str = ""  # shown on request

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
        text = f"{self.number:{self.format}}"
        text = text if text.strip("+-0.") else text.lstrip("+-")  # zero has no sign
        return text + ("" if self.spread is None else f" ± {self.spread:.2f}")


@dataclass(frozen=True)
class Table:
    """A table. One that holds nothing but names and missing values is left out of the report."""

    name: str  # of its files; empty if it stands on the page only
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    keys: int = 1  # leading columns that name the row
    notes: Sequence[str] = ()  # written into every format
    footer: list[list[Cell]] = field(default_factory=list)  # rows that sum up the others
    label: str = ""  # for references in LaTeX; the name if empty

    @property
    def empty(self) -> bool:
        return all(cell.text in ("", "n/a") and not cell.aside for row in self.rows for cell in row[self.keys :])


@dataclass(frozen=True)
class Drawing:
    """A figure, which is drawn only when the report is written. Without `draw` it is left out."""

    name: str
    caption: str
    draw: "Callable[[], Figure] | None"
    notes: Sequence[str] = ()
    label: str = ""


@dataclass(frozen=True)
class Text:
    text: str
    style: str = ""  # "verdict", "lead", "note", "banner", "heading" or "code"


@dataclass(frozen=True)
class Items:
    lines: Sequence[str]
    style: str = ""  # "note", or "advice" for lines that name options, and so have no place in a paper


@dataclass(frozen=True)
class Answer:
    """A question, with an answer of one word and the evidence for it."""

    id: str
    question: str
    answer: str
    evidence: Sequence[str]
    provisional: bool = False
    claim: str = ""  # what a yes would confirm, as a phrase such as "first place"

    @property
    def word(self) -> str:
        """The answer as a sentence."""
        return f"{self.answer.capitalize()}{' (provisional)' if self.provisional else ''}."


@dataclass(frozen=True)
class Group:
    """Blocks that belong together."""

    blocks: Sequence["Block"]
    summary: str = ""  # if given, the page shows only this until it is clicked, and the LaTeX file leaves all out
    style: str = ""  # "pair" and "gallery" set the blocks side by side


Block = Table | Drawing | Text | Items | Answer | Group


@dataclass(frozen=True)
class Section:
    id: str
    title: str
    blocks: Sequence[Block]
    in_latex: bool = True
    in_answer: bool = False  # whether answer.md holds it


@dataclass(frozen=True)
class Report:
    title: str
    sections: Sequence[Section]

    def blocks(self) -> Iterator[Block]:
        return flattened(block for section in self.sections for block in section.blocks)


def flattened(blocks: Iterable[Block], folded: bool = True) -> Iterator[Block]:
    """The blocks without their groups. `folded` says whether to include those that open on a click."""
    for block in blocks:
        if not isinstance(block, Group):
            yield block
        elif folded or not block.summary:
            yield from flattened(block.blocks, folded)


def has_content(block: Block) -> bool:
    match block:
        case Table():
            return not block.empty
        case Drawing():
            return block.draw is not None
        case Text():
            return bool(block.text)
        case Items():
            return bool(block.lines)
        case Group():
            return any(has_content(part) and getattr(part, "style", "") != "heading" for part in block.blocks)
    return True


def pruned(blocks: Iterable[Block]) -> list[Block]:
    """Without the blocks that have nothing to show, and the groups that have nothing but a heading."""
    return [replace(b, blocks=pruned(b.blocks)) if isinstance(b, Group) else b for b in blocks if has_content(b)]


def bold_best(cells: Sequence[Cell], among: Collection[int] | None = None, higher_is_better: bool = True) -> list[Cell]:
    """Embolden the best of the cells at positions `among` (default: all), and any that prints the same."""
    shown = {
        i: float(format(cell.number, cell.format.replace(",", "")))
        for i, cell in enumerate(cells)
        if cell.number is not None and (among is None or i in among)
    }
    best = (max if higher_is_better else min)(shown.values(), default=math.nan)
    return [replace(cell, bold=shown.get(i) == best) for i, cell in enumerate(cells)]
