"""Results that no paper prints: sweeps, changed setups, and users' own experiments, datasets and methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from imbsvm.experiments.results import Entry, Record
from imbsvm.reports import charts, labels
from imbsvm.reports.names import MARK, METHODS, METRICS, metric_label
from imbsvm.reports.paper_tables import score_cell
from imbsvm.reports.ranking import RankingView, save_ranking
from imbsvm.reports.stats import TooFewScores, rank
from imbsvm.reports.style import Look, SavedFigure, save_figure
from imbsvm.reports.tables import Cell, Table, bold_best, file_name, save_table

MOST_PANELS = 12  # a sweep over more datasets is drawn as their mean
MOST_RANKED = 24  # a diagram of more entrants cannot be read


@dataclass(frozen=True)
class Section:
    experiment: str
    tables: list[Table]  # G-mean first
    figures: list[SavedFigure]
    ranking: RankingView | None
    unranked: str  # why there is no ranking


def section(entries: Sequence[Entry], folder: Path, palette: Mapping[str, Look]) -> Section:
    """Write the tables and figures of one experiment's jobs."""
    experiment = entries[0].experiment
    name = f"other_{file_name(experiment)}"
    swept = list(dict.fromkeys(key for entry in entries for key in entry.swept))
    names = {entry.method: METHODS.get(entry.method) or entry.label or entry.method for entry in entries}
    marked = {entry.method: names[entry.method] + MARK * entry.reconstructed for entry in entries}
    records = [entry for entry in entries if isinstance(entry, Record)]
    overrides = list(dict.fromkeys(change for entry in entries for change in entry.info.get("overrides", ())))
    changed = [f"Changed from the shipped setup: {', '.join(overrides)}."] if overrides else []
    notes = [*labels.notes(entries), *changed]

    metrics = [m for m in METRICS if m == "g_mean" or any(m in record.repeat_scores for record in records)]
    tables = [save_table(_table(entries, f"{name}_{m}", m, swept, marked, notes), folder / "tables") for m in metrics]

    scores = pd.DataFrame(
        [(r.dataset, r.method, *r.score(), *(_plain(r.swept.get(key)) for key in swept)) for r in records],
        columns=["dataset", "method", "value", "std", *swept],
    )
    settings = [key for key in swept if key != "seed" and scores[key].nunique() > 1]
    figures = []
    for key in settings:
        averaged = [other for other in swept if other != key and scores[other].nunique() > 1]
        drawn = scores if scores["dataset"].nunique() <= MOST_PANELS else _over_datasets(scores)
        drawn = drawn.groupby(["dataset", "method", key], dropna=False, sort=False)[["value", "std"]].mean()
        figure = charts.sweep(drawn.reset_index(), key, marked.__getitem__, palette)
        caption = f"{experiment}: G-mean against {key}, with one standard deviation over repetitions"
        caption += f", averaged over {', '.join(averaged)}." if averaged else "."
        figures.append(save_figure(figure, folder / "figures", f"{name}_{file_name(key)}", caption, notes))

    # Each setting of a method is an entrant of its own. Seeds are averaged, as they are not independent datasets.
    entrants = [
        f"{marked[r.method]} {labels.parameters({k: r.swept[k] for k in settings if k in r.swept})}".strip()
        for r in records
    ]
    wide = scores.assign(entrant=entrants).pivot_table("value", "dataset", "entrant", sort=False)
    view, unranked = None, f"There are more than {MOST_RANKED} methods and settings, too many for a diagram."
    if wide.shape[1] <= MOST_RANKED:
        try:
            looks = {entrant: palette[record.method] for entrant, record in zip(entrants, records, strict=True)}
            view = save_ranking(rank(wide), folder, f"{name}-ranks", "G-mean", notes, palette=looks)
        except TooFewScores as reason:
            unranked = str(reason)
    return Section(experiment, tables, figures, view, "" if view else unranked)


def _plain(value: Any) -> Any:
    """A swept value that can be a key: a list of one number is that number, and anything else compound is text."""
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return str(value) if isinstance(value, list | dict | bool) else value


def _over_datasets(scores: pd.DataFrame) -> pd.DataFrame:
    """The datasets that have every result, under one name."""
    counts = scores["dataset"].value_counts()
    complete = counts.index[counts == counts.max()]
    return scores[scores["dataset"].isin(complete)].assign(dataset=f"Mean of {len(complete)} datasets")


def _table(
    entries: Sequence[Entry], name: str, metric: str, swept: list[str], methods: Mapping[str, str], notes: list[str]
) -> Table:
    """A row per dataset and swept setting, and a column per method."""
    rows: dict[str, dict[tuple[Any, ...], dict[str, Entry]]] = {}
    for entry in entries:
        setting = tuple(_plain(entry.swept.get(key)) for key in swept)
        rows.setdefault(entry.dataset, {}).setdefault(setting, {})[entry.method] = entry
    cells = [
        [
            Cell(dataset),
            *(Cell(v, format=".10g") if isinstance(v, int | float) else Cell(v or "") for v in setting),
            *bold_best([score_cell(by_method.get(method), metric) for method in methods]),
        ]
        for dataset, settings in rows.items()
        for setting, by_method in settings.items()
    ]
    caption = f"{entries[0].experiment}: {metric_label(metric)} (%), mean ± standard deviation; the best in bold."
    return Table(name, caption, ["Dataset", *swept, *methods.values()], cells, 1 + len(swept), notes)
