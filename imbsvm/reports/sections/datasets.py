"""Each dataset of a comparison: its columns, the methods' scores and mistakes, and the code that fits the best."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from imbsvm.datasets.tasks.account import column_values
from imbsvm.metrics import Counts
from imbsvm.reports import charts, names
from imbsvm.reports.fit_code import fit_code
from imbsvm.reports.leaderboard import Leaderboard
from imbsvm.reports.render.blocks import Block, Cell, Drawing, Group, Items, Table, Text
from imbsvm.reports.render.figures import Look
from imbsvm.reports.study import Study
from imbsvm.wording import counted, listed

MOST_UNFOLDED = 3
MOST_CURVES = 20  # for more datasets, drawing them would be most of the report's time


def blocks(study: Study, palette: Mapping[str, Look]) -> list[Block]:
    """Files are named by number, since a dataset's name is the user's text."""
    found: list[Block] = []
    for number, dataset in enumerate(study.datasets, start=1):
        if not (board := study.leaderboards.get(dataset)):
            found += [Table(f"{kind}_{number}", "", [], []) for kind in ("dataset", "confusion")]
            found.append(Drawing(f"curves_{number}", "", None))
            continue
        data, several = study.data(dataset), len(study.datasets) > 1
        caption = "Each curve is the mean over the test folds. The dashed line is chance."
        draw = partial(charts.roc_and_precision, board.records, study.label, palette)
        parts: list[Block] = [
            Text(f"{board.sentence()} {board.advice()}" if several else ""),
            board.table(f"dataset_{number}"),
            Text(board.tests(), "note"),
            _confusion(board, data, f"confusion_{number}"),
            Drawing(
                f"curves_{number}",
                caption,
                draw if len(study.datasets) <= MOST_CURVES else None,
                names.notes(board.records),
            ),
            Text(_description(data)),
            Items(data.get("notes", ()), "note"),
            _columns(data),
            Text(f"These lines fit {study.label(board.leader.method)} on all the data:", "note"),
            Text(fit_code(board.leader), "code"),
        ]
        if len(study.datasets) > MOST_UNFOLDED:
            found.append(Group(parts, board.title))
        else:
            found.append(Group([Text(board.title if several else "", "heading"), *parts]))
    return found


def _description(data: Mapping[str, Any]) -> str:
    negative = listed((f"“{label}”" for label in data["negative"]), 6)
    return (
        f"The data have {counted(data['rows'], 'row')} and {counted(data['features'], 'feature')}. In the column "
        f"“{data['target']}”, the positive class is “{data['positive']}” with {counted(data['positives'], 'row')}, and "
        f"the negative class is {negative} with {counted(data['negatives'], 'row')}. There are "
        f"{counted(data['missing'], 'missing value')} and {counted(data['duplicates'], 'duplicate row')}. Imputation, "
        "encoding, scaling, resampling, weights and the choice of parameters use the training rows only."
    )


def _columns(data: Mapping[str, Any]) -> Table:
    rows = [
        [Cell(column["name"]), Cell(column["type"]), Cell(column["missing"], format=","), Cell(column_values(column))]
        for column in data.get("columns", ())
    ]
    return Table("", "The columns, as they were read.", ["Column", "Kind", "Blanks", "Values"], rows)


def _confusion(board: Leaderboard, data: Mapping[str, Any], name: str) -> Table:
    rows = []
    for record in board.records:
        repeats = zip(record.fold >= 0, record.predicted, strict=True)
        counts = np.mean([Counts.of(record.y[tested], predicted[tested]) for tested, predicted in repeats], axis=0)
        digits = ",.0f" if len(record.fold) == 1 else ",.1f"
        rows.append([Cell(board.labels[record.method]), *(Cell(count, format=digits) for count in counts)])
    averaged = ", averaged over the repetitions" if len(board.leader.fold) > 1 else ""
    caption = (
        f"The confusion matrix of each method, in test rows{averaged}. A row of the class “{data['positive']}” is "
        "found or missed, and any other raises a false alarm or is cleared."
    )
    header = ["Method", "Found (TP)", "Missed (FN)", "False alarms (FP)", "Cleared (TN)"]
    return Table(name, caption, header, rows, notes=names.notes(board.records))
