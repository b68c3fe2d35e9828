"""Results that no paper prints: sweeps, changed setups, and users' own experiments, datasets and methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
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
    names = {method: name if list(names.values()).count(name) == 1 else method for method, name in names.items()}
    marked = {entry.method: names[entry.method] + MARK * entry.reconstructed for entry in entries}
    records = [entry for entry in entries if isinstance(entry, Record)]
    overrides = list(dict.fromkeys(change for entry in entries for change in entry.info.get("overrides", ())))
    changed = [f"Changed from the shipped setup: {', '.join(overrides)}."] if overrides else []
    notes = [*labels.notes(entries), *changed]

    metrics = [m for m in METRICS if m == "g_mean" or any(m in record.repeat_scores for record in records)]
    tables = [save_table(_table(entries, f"{name}_{m}", m, swept, marked, notes), folder / "tables") for m in metrics]

    scores = pd.DataFrame(
        [(e.dataset, e.method, *(e.score() if isinstance(e, Record) else (np.nan, np.nan))) for e in entries],
        columns=["dataset", "method", "value", "std"],
    )
    values = {key: pd.Series([entry.swept.get(key) for entry in entries], dtype=object) for key in swept}
    figures = []
    for key in swept:
        if key != "seed" and values[key].nunique() > 1 and records:
            figure = charts.sweep(_curves(scores.assign(x=values[key])), key, marked.__getitem__, palette)
            averaged = [other for other in swept if other != key and values[other].nunique() > 1]
            caption = f"{experiment}: G-mean against {key}, with one standard deviation over repetitions"
            caption += f", averaged over {', '.join(averaged)}." if averaged else "."
            figures.append(save_figure(figure, folder / "figures", f"{name}_by_{file_name(key)}", caption, notes))

    # Each setting of a method is an entrant of its own. Seeds are averaged, as they are not independent datasets.
    entrants = [
        f"{marked[e.method]} {labels.parameters({k: v for k, v in e.swept.items() if k != 'seed'})}".strip()
        for e in entries
    ]
    wide = _mean(scores.assign(entrant=entrants), ["dataset", "entrant"])["value"].unstack()
    view, unranked = None, f"There are more than {MOST_RANKED} methods and settings, too many for a diagram."
    if wide.shape[1] <= MOST_RANKED:
        try:
            looks = {entrant: palette[entry.method] for entrant, entry in zip(entrants, entries, strict=True)}
            view = save_ranking(rank(wide), folder, f"{name}-ranks", "G-mean", notes, palette=looks)
        except TooFewScores as reason:
            unranked = str(reason)
    return Section(experiment, tables, figures, view, "" if view else unranked)


def _mean(scores: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Missing where any of the scores is, so that a mean never rests on the lucky part of them."""
    groups = scores.groupby(keys, dropna=False, sort=False)[["value", "std"]]
    return groups.agg(lambda values: values.mean(skipna=False))


def _curves(scores: pd.DataFrame) -> pd.DataFrame:
    """One score per dataset, method and swept value `x`."""
    if (count := scores["dataset"].nunique()) > MOST_PANELS:
        scores = scores.assign(dataset=f"Mean of {count} datasets")
    return _mean(scores, ["dataset", "method", "x"]).reset_index()


def _table(
    entries: Sequence[Entry], name: str, metric: str, swept: list[str], methods: Mapping[str, str], notes: list[str]
) -> Table:
    """A row per dataset and swept setting, and a column per method.

    A method that lacks a swept parameter has one result, which stands in each row of that sweep.
    """
    found: dict[str, dict[frozenset[tuple[str, Any]], dict[str, Entry]]] = {}
    for entry in entries:
        found.setdefault(entry.dataset, {}).setdefault(frozenset(entry.swept.items()), {})[entry.method] = entry
    rows = []
    for dataset, settings in found.items():
        for setting, own in settings.items():
            wider = [settings[other] for other in settings if other > setting]
            if wider and all(own.keys().isdisjoint(row) for row in wider):
                continue
            shared = {m: entry for other in settings if other < setting for m, entry in settings[other].items()}
            values = (dict(setting).get(key, "") for key in swept)
            rows.append(
                [
                    Cell(dataset),
                    *(Cell(v, format=".10g") if type(v) in (int, float) else Cell(str(v)) for v in values),
                    *bold_best([score_cell((shared | own).get(method), metric) for method in methods]),
                ]
            )
    caption = f"{entries[0].experiment}: {metric_label(metric)} (%), mean ± standard deviation; the best in bold."
    return Table(name, caption, ["Dataset", *swept, *methods.values()], rows, 1 + len(swept), notes)
