"""What the scores that differ are compatible with, and what the other readings of a paper's methods give."""

import pandas as pd

from imbsvm.reports import published, readings
from imbsvm.reports.diagnosis import LABELS, SHUFFLES, UNEXPLAINED, Count, Diagnosis, diagnose
from imbsvm.reports.paper import DIAGNOSIS, Paper
from imbsvm.reports.render.blocks import Block, Cell, Group, Items, Table, Text
from imbsvm.reports.stats import format_p
from imbsvm.wording import listed


def verdict(paper: Paper) -> list[str]:
    """Lines for the paper's verdict."""
    if paper.quick or not paper.proposed:
        return []
    found = diagnose(paper)
    return list(filter(None, [found.sentence() if found else "", readings.sentence(paper)]))


def labels(paper: Paper) -> Block:
    if not (found := diagnose(paper)):
        return Group([Table(f"{paper.name}_labels{end}", "", [], []) for end in ("", "_by_method")])
    shown = {count.name for count in found.counts}
    lacking = paper.name in published.papers() and not paper.select(*(name + DIAGNOSIS for name in paper.tables))
    return Group(
        [
            Text("What the differing scores are compatible with", "heading"),
            Text(
                "Each score that differs gets the labels that fit it. A label says what the published score is "
                "compatible with, and not what caused it."
            ),
            Items(
                [
                    f"“{label.name}” is compatible with {label.cause}. {label.meaning}"
                    for label in LABELS
                    if label.name in shown
                ]
            ),
            Text("Some labels need further jobs, which imbsvm reproduce runs." if lacking else "", "note"),
            _counts(paper, found),
            _by_method(paper, found),
        ]
    )


def _counts(paper: Paper, found: Diagnosis) -> Table:
    def row(count: Count) -> list[Cell]:
        numbers = (count.first, count.cells, 100 * count.share, 100 * count.by_chance)
        return [
            Cell(count.name),
            *(Cell(n, format=".0f") for n in numbers),
            Cell(format_p(count.p, prefix=False) if found.shuffled else None),
        ]

    total, left = len(found.fits), len(found.fits) - found.any_label.cells
    rest = (left, left, 100 * left / total, 100 * (1 - found.any_label.by_chance))
    caption = (
        f"{paper.heading}: the labels of the published scores that differ from ours. “First” counts a score under the "
        f"first label that fits it, and “Fits” under each. “By chance” is the label's mean share in {SHUFFLES:,} "
        "shuffles of the gaps among the tasks, and p is the part of the shuffles in which it fits at least as often, "
        "with Holm's correction for the number of labels."
    )
    header = ["Label", "First", "Fits", "Share (%)", "By chance (%)", "p"]
    footer = [row(found.any_label), [Cell(UNEXPLAINED), *(Cell(n, format=".0f") for n in rest), Cell("")]]
    rows = list(map(row, found.counts))
    return Table(f"{paper.name}_labels", caption, header, rows, notes=paper.notes(*paper.tables), footer=footer)


def _by_method(paper: Paper, found: Diagnosis) -> Table:
    cells = paper.verdicts.loc[found.fits.index]
    first = pd.Series([found.labels(cell)[0] for cell in cells.index], cells.index)
    names = [*(count.name for count in found.counts if count.first), UNEXPLAINED]
    rows = [
        [
            Cell(paper.label(method)),
            *(Cell(int(n), format="d") for n in (len(own), *((own == name).sum() for name in names))),
        ]
        for method, own in first.groupby(cells["method"], sort=False)
    ]
    caption = f"{paper.heading}: the scores that differ, by method and by the first label that fits."
    header = ["Method", "Differ", *(name[0].upper() + name[1:] for name in names)]
    return Table(f"{paper.name}_labels_by_method", caption, header, rows, notes=paper.notes(*paper.tables))


def other_readings(paper: Paper) -> Block:
    if not (found := readings.combinations(paper)) or not paper.proposed:
        return Table(f"{paper.name}_readings", "", [], [])
    rows = []
    for each in found:
        chosen = (paper.alternatives[method].get(reading, "as shipped") for method, reading in each.readings.items())
        standings = (each.standing(*case) for _, *case in paper.ranked())
        rows.append([*map(Cell, chosen), *(Cell(f"{s[0]} / {len(s[1])}" if s else None) for s in standings)])
    once = dict.fromkeys(
        paper.label(r.method)
        for r in paper.select(*paper.tables)
        if r.reconstructed and r.method not in paper.alternatives
    )
    caption = (
        f"{paper.heading} under each combination of readings: its place, and the number of methods that it is "
        "significantly ahead of by Nemenyi's test."
    )
    header = [*map(paper.label, paper.alternatives), *(title for title, *_ in paper.ranked())]
    return Group(
        [
            Text("Under other readings of the reconstructed methods", "heading"),
            Text(
                f"For {readings.varied(paper)} we also ran another plausible guess, on the same grid and folds. These "
                "readings were fixed before they were run." + (f" For {listed(once)} we ran only one." if once else "")
            ),
            Items(list(readings.standings(paper))),
            Table(f"{paper.name}_readings", caption, header, rows, len(paper.alternatives), paper.notes(*paper.tables)),
        ]
    )
