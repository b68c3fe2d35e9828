"""Put a report together: each paper's answers, tables and figures, then whatever else the folder holds."""

from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from imbsvm.experiments import results as stored
from imbsvm.reports import claims, labels, other_results, paper_tables, provenance, published, verdicts
from imbsvm.reports.findings import findings
from imbsvm.reports.pages import write_page
from imbsvm.reports.paper_figures import figures
from imbsvm.reports.ranking import RankingView, save_ranking
from imbsvm.reports.reproduction import EXPERIMENTS, Reproduction
from imbsvm.reports.style import SavedFigure, looks, save_figure
from imbsvm.reports.tables import Table, save_table

OWN_FILES = [
    "index.html",
    "answer.md",
    *(f"{kind}/{start}_*" for kind in ("figures", "tables") for start in ("rifsvm", "wgmm", "other")),
]


@dataclass(frozen=True)
class Judged:
    """A table of scores, the file of its verdicts, and their counts."""

    source: published.Source
    table: Table
    verdicts: Table
    tally: dict[str, int]


@dataclass(frozen=True)
class Paper:
    name: str
    title: str
    tally: dict[str, int]
    summary: str
    claims: list[claims.Claim]
    readings: list[str]
    findings: list[str]
    rankings: dict[str, RankingView | None]
    judged: list[Judged]
    other_tables: list[Table]
    figures: list[SavedFigure]


def write(directory: Path) -> Path:
    results = stored.load(directory)
    folder = directory / "report"
    folder.mkdir(exist_ok=True)
    with FileLock(directory / ".report.lock"):
        # Files of an earlier report may show results that are stale by now.
        for pattern in OWN_FILES:
            for file in folder.glob(pattern):
                file.unlink()
        return write_results(results, folder)


def write_results(results: stored.Results, folder: Path) -> Path:
    run = Reproduction(results)
    entries = [*results.records, *results.gaps]
    judged = {*run.records, *run.gaps}
    palette = looks(entry.method for entry in entries)
    others = [
        other_results.section([entry for entry in entries if entry.experiment == experiment], folder, palette)
        for experiment in dict.fromkeys(entry.experiment for entry in entries if entry not in judged)
    ]
    papers = [_paper(run, paper, folder) for paper in run.papers]
    if papers:
        write_page("answer.md", folder, "answer.md", papers=papers, notes=labels.notes([*run.records, *run.gaps]))
    return write_page(
        "report.html",
        folder,
        results=results,
        papers=papers,
        others=others,
        gaps=provenance.gaps(results),
        provenance=provenance.provenance(results),
        rule=verdicts.RULE,
    )


def _paper(run: Reproduction, paper: str, folder: Path) -> Paper:
    def saved(table: Table) -> Table:
        return save_table(table, folder / "tables")

    experiments = [name for name in EXPERIMENTS[paper] if name in published.SCORE_TABLES]
    judged = [
        Judged(
            published.SCORE_TABLES[name],
            saved(paper_tables.score_table(run, name)),
            saved(paper_tables.verdict_table(run, name)),
            verdicts.tally(run.verdicts[run.verdicts["experiment"] == name]),
        )
        for name in experiments
    ]
    other_tables = [paper_tables.task_table(paper, run.quick)]
    if paper == "wgmm":
        other_tables.insert(0, paper_tables.memorisation_table(run))

    rankings: dict[str, RankingView | None] = {}
    for title, experiment, metric in claims.RANKED[paper]:
        ranking = run.ranking(experiment, metric)
        notes = labels.protocol_notes(run.select(experiment))
        name = f"{experiment}_ranks_{metric}"
        rankings[title] = save_ranking(ranking, folder, name, title, notes, run.reconstructed) if ranking else None

    drawn = []
    for number, (figure, caption, records) in enumerate(figures(run, paper), start=1):
        notes = labels.notes(records) or [labels.QUICK] * run.quick
        caption = f"{paper.upper()} Fig. {number}. {caption}"
        drawn.append(save_figure(figure, folder / "figures", f"{paper}_fig{number}", caption, notes))

    answered = claims.claims(run, paper)
    return Paper(
        paper.upper(),
        published.TITLES[paper],
        verdicts.tally(run.verdicts[run.verdicts["experiment"].isin(experiments)]),
        claims.summary(answered),
        answered,
        claims.readings(run, paper),
        findings(paper),
        rankings,
        judged,
        [saved(table) for table in other_tables],
        drawn,
    )
