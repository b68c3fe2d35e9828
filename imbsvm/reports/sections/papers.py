"""Our results against a paper's: the verdict, its claims, its ranks, and its tables and figures."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from imbsvm.reports import claims, published, readings, verdicts
from imbsvm.reports.diagnosis import diagnose
from imbsvm.reports.names import CONTROL, in_prose, metric_label, task_label
from imbsvm.reports.paper import Paper
from imbsvm.reports.ranking import ranking_blocks
from imbsvm.reports.render.blocks import Block, Cell, Drawing, Group, Items, Section, Table, Text, bold_best
from imbsvm.reports.render.figures import COLUMN, FAINT, INK, MAJORITY, legend, look, new_figure
from imbsvm.reports.score_tables import every_score, score_cell
from imbsvm.reports.sections import diagnosis


def verdict(papers: Sequence[Paper]) -> Block:
    """One plain verdict per paper, each with a picture of our scores against the published ones."""
    parts = []
    for paper in papers:
        first, *rest = claims.verdict(paper)
        caption = (
            "Each point is a published score and ours. Within the grey band they match whatever their standard "
            "deviations are."
        )
        draw = partial(_agreement, paper) if paper.verdicts["value"].notna().any() else None
        picture = Drawing(f"{paper.name}_agreement", caption, draw, paper.notes(*paper.tables))
        parts.append(
            Group([Text(first, "verdict" if rest else "lead"), Items([*rest, *diagnosis.verdict(paper)]), picture])
        )
    return Group(parts, style="pair")


def sections(paper: Paper) -> list[Section]:
    start = f"{paper.heading}: "
    found = [
        Section(f"{paper.name}-claims", f"{start}claims", _claims(paper), in_answer=True),
        Section(f"{paper.name}-ranks", f"{start}ranks", _ranks(paper)),
        Section(f"{paper.name}-tables", f"{start}tables", _tables(paper)),
        Section(f"{paper.name}-figures", f"{start}figures", [Group(paper.figures(), style="gallery")]),
    ]
    return found if paper.proposed else [replace(found[0], title=f"{start}matches"), *found[1:]]


def _claims(paper: Paper) -> list[Block]:
    tallies = [
        [Cell(table.title), *(Cell(n, format="d") for n in verdicts.tally(_judged(paper, experiment)).values())]
        for experiment, table in paper.tables.items()
    ]
    header = ["Table", "Match", "Ours higher", "Ours lower", "Not run"]
    answers = [readings.with_readings(paper, answer) for answer in claims.questions(paper)]
    remarks = []
    if answers:
        remarks.append(
            "“Partly” means that a claim holds for some of the cases under it, or that a lead is significant over "
            "fewer methods than in the published table. The question about the class-weighted SVM is ours."
        )
    if any(not entry.protocol.nested for entry in paper.entries):
        remarks.append(
            "The paper's protocol chooses parameters on rows that it later scores, which flatters methods with large "
            "grids. The command imbsvm audit measures by how much."
        )
    remarks += paper.notes(*paper.tables)
    return [
        Text(f"The paper is “{paper.title}”." if paper.title else "", "note"),
        *answers,
        Text(" ".join(remarks), "note"),
        Table("", f"The published scores by verdict. {verdicts.RULE}", header, tallies),
        Items([note for table in paper.tables.values() for note in table.notes], "note"),
        diagnosis.labels(paper),
        diagnosis.other_readings(paper),
        Group([Text("Where our reading of the paper may be the cause", "heading"), Items(paper.caveats())]),
        Group([Text("What the published tables show by themselves", "heading"), Items(paper.findings())]),
    ]


def _ranks(paper: Paper) -> list[Block]:
    blocks: list[Block] = []
    for title, experiment, metric in paper.ranked():
        ranking = paper.ranking(experiment, metric)
        shipped = paper.tables[experiment] is published.shipped().get(experiment)
        name = f"{experiment if shipped else paper.name}_ranks_{metric}"
        shown = ranking_blocks(ranking, name, title, paper.label, paper.notes(experiment))
        blocks.append(Group([Text(title, "heading"), Text(ranking.sentence(paper.label) if ranking else ""), *shown]))
    if any(paper.ranking(*case) for _, *case in paper.ranked()):
        scope = "Only the paper's own methods and tasks are ranked, so that the ranks can be set against its own."
        blocks.insert(0, Text(scope))
    return blocks


def _tables(paper: Paper) -> list[Block]:
    blocks: list[Block] = []
    for experiment in paper.tables:
        summary = "The verdicts, with a row per published score"
        blocks += [_score_table(paper, experiment), Group([_verdict_table(paper, experiment)], summary)]
    blocks += paper.other_tables()
    for experiment in dict.fromkeys(record.experiment for record in paper.records):
        table = every_score(paper.select(experiment), f"Every score (%) of the experiment {experiment}.")
        blocks.append(Group([table], f"All metrics of {experiment}"))
    return blocks


def _judged(paper: Paper, experiment: str) -> pd.DataFrame:
    return paper.verdicts[paper.verdicts["experiment"] == experiment]


def _labels(paper: Paper, cell: int) -> str:
    return "; ".join(found.labels(cell)) if (found := diagnose(paper)) else ""


def _title(paper: Paper, experiment: str) -> str:
    return " ".join(dict.fromkeys([paper.heading, paper.tables[experiment].title]))


def _score_table(paper: Paper, experiment: str) -> Table:
    """The paper's table, filled with our numbers."""
    printed, metrics = paper.tables[experiment], paper.metrics(experiment)
    ran = [entry for entry in paper.entries if entry.experiment == experiment]
    theirs, with_std = printed.listed("method"), bool(printed.scores["std"].notna().any())
    methods = list(dict.fromkeys([*theirs, *(entry.method for entry in ran)]))
    judged = {(cell.dataset, cell.method, cell.metric): cell for cell in _judged(paper, experiment).itertuples()}
    rows = []
    for task in dict.fromkeys([*printed.listed("dataset"), *(entry.dataset for entry in ran)]):
        for metric in metrics:
            cells = []
            for method in methods:
                cell = score_cell(paper.entry(experiment, task, method), metric, with_std)
                if (found := judged.get((task, method, metric))) is not None:
                    cell = replace(cell, aside=f"paper {Cell(found.published, found.published_std).text}")
                    if cell.number is not None:
                        gap = f"Ours minus the paper's: {Cell(found.difference, format='+.2f').text}"
                        detail = f"{gap}\nTolerance: {found.tolerance:.2f}\n"
                        detail += f"Labels: {fits}\n" if (fits := _labels(paper, found.Index)) else ""
                        cell = replace(cell, verdict=found.verdict, detail=detail + cell.detail)
                cells.append(cell)
            keys = [task_label(task), *([metric_label(metric)] if len(metrics) > 1 else [])]
            rows.append([*map(Cell, keys), *bold_best(cells, among=range(len(theirs)))])
    caption = [
        f"{_title(paper, experiment)}: our {in_prose(metrics[0]) if len(metrics) == 1 else 'scores'} (%)"
        + (", as mean ± standard deviation." if with_std else "")
        + ("" if with_std else "."),
        paper.caption(experiment),
        "The best of the paper's methods is in bold.",
        f"{paper.label(CONTROL)} is our control." if CONTROL in methods[len(theirs) :] else "",
    ]
    header = ["Dataset", *(["Metric"] if len(metrics) > 1 else []), *map(paper.label, methods)]
    notes = paper.notes(experiment) + ([] if ran else ["Not run."])
    return Table(printed.name, " ".join(filter(None, caption)), header, rows, len(header) - len(methods), notes)


def _verdict_table(paper: Paper, experiment: str) -> Table:
    rows = [
        [
            Cell(task_label(cell.dataset)),
            Cell(paper.label(cell.method)),
            Cell(metric_label(cell.metric)),
            Cell(cell.published, cell.published_std),
            Cell(cell.value, cell.std),
            Cell(cell.difference, format="+.2f"),
            Cell(cell.tolerance if pd.notna(cell.value) else None),
            Cell(cell.verdict),
            Cell(_labels(paper, cell.Index)),
        ]
        for cell in _judged(paper, experiment).itertuples()
    ]
    header = ["Dataset", "Method", "Metric", "Published", "Ours", "Difference", "Tolerance", "Verdict", "Labels"]
    caption = f"{_title(paper, experiment)}: each published score (%) beside ours. {verdicts.RULE}"
    return Table(f"{paper.tables[experiment].name}_verdicts", caption, header, rows, 3, paper.notes(experiment))


def _agreement(paper: Paper) -> Figure:
    cells = paper.verdicts.dropna(subset="value")
    figure = new_figure(COLUMN, 3.5)
    ax = figure.add_subplot(xlabel="Published (%)", ylabel="Ours (%)", aspect="equal")
    metrics = cells["metric"].unique()
    ax.set_title(metric_label(metrics[0]) if len(metrics) == 1 else f"All {len(metrics)} published metrics")
    ends = pd.Series([cells[["published", "value"]].min(axis=None) - 4, 104])
    tolerance = verdicts.LEAST_TOLERANCE
    ax.fill_between(ends, ends - tolerance, ends + tolerance, color=FAINT, alpha=0.35, linewidth=0)
    ax.set(xlim=tuple(ends), ylim=tuple(ends))
    own = cells["method"] == paper.proposed
    marks = {"Other methods" if own.any() else "Scores": (~own, {"color": MAJORITY, "marker": "o", "markersize": 2.5})}
    if paper.proposed and own.any():
        marks[paper.heading] = (own, look(paper.proposed)._asdict() | {"markersize": 3.5, "markeredgecolor": INK})
    styles: dict[str, dict[str, Any]] = {
        label: style | {"linestyle": "", "markeredgewidth": 0.3} for label, (_, style) in marks.items()
    }
    for label, (rows, _) in marks.items():
        ax.plot(cells.loc[rows, "published"], cells.loc[rows, "value"], **styles[label])
    legend(figure, styles)
    return figure
