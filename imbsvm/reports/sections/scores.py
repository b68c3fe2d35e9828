"""The scores of a study over its datasets: tables, ranks, and curves of whatever is swept."""

from collections.abc import Iterator, Mapping
from functools import partial

import pandas as pd

from imbsvm.reports import charts, names
from imbsvm.reports.names import file_name, in_prose, metric_label
from imbsvm.reports.ranking import ranking_blocks
from imbsvm.reports.render.blocks import Block, Cell, Drawing, Group, Table, Text
from imbsvm.reports.render.figures import Look
from imbsvm.reports.score_tables import ablation_table, by_dataset, every_score, main_table, metrics_of, varied_methods
from imbsvm.reports.stats import Ranking, bayesian_signed_rank
from imbsvm.reports.study import COMPARE, Level, Study, finished, score

MOST_PANELS = 12  # a sweep over more datasets is drawn as their mean
MOST_RANKED = 32  # a diagram of more entrants cannot be read
ROPE = 1.0  # points: a smaller difference counts as none in practice
CREDIBLE = 0.95


def prefix(study: Study) -> str:
    """Starts the names of the study's files."""
    return "" if study.experiment == COMPARE else f"other_{file_name(study.experiment)}_"


def blocks(study: Study, palette: Mapping[str, Look]) -> list[Block]:
    found: list[Block] = list(_sweeps(study, palette))
    for number, level in enumerate(study.levels, start=1):
        end = f"_{number}" if len(study.levels) > 1 else ""
        heading = Text(level.title or ("Without the sweep" if end else ""), "heading")
        found.append(Group([heading, *_level(study, level, end, palette)]))
    if len(study.datasets) == 1 and not study.swept:
        others = [every_score(finished(study.entries), "Every score, in per cent.", f"{prefix(study)}metrics")]
    else:
        metrics = [metric for metric in metrics_of(study.entries) if metric != study.metric or len(study.levels) > 1]
        others = [by_dataset(study, study.entries, prefix(study) + file_name(metric), metric) for metric in metrics]
    return [*found, Group(others, "All metrics")]


def _level(study: Study, level: Level, end: str, palette: Mapping[str, Look]) -> Iterator[Block]:
    start = prefix(study)
    yield main_table(study, level, f"{start}{study.metric}{end}")
    looks = {study.entrant(entry): palette[entry.method] for entry in level.entries}
    if len(looks) > 1 and len(study.datasets) > 1:
        ranking, notes = study.ranking(level), names.notes(level.entries)
        title = ", ".join(filter(None, (metric_label(study.metric), level.title)))
        name = f"{start}ranks{end}"
        diagram, table = ranking_blocks(ranking, name, title, study.label, notes, looks, f"{name}-{study.metric}")
        crowded = f"There are more than {MOST_RANKED} methods and settings, which is too many for a diagram of ranks."
        yield from (Text(crowded) if len(looks) > MOST_RANKED else diagram, table)
        if study.focus:
            yield _bayesian_table(study, ranking, f"{start}bayesian{end}", title, notes)
    for method in varied_methods(level):
        yield ablation_table(study, level, method, f"{start}ablations_{file_name(method)}{end}")


def _bayesian_table(study: Study, ranking: Ranking | None, name: str, title: str, notes: list[str]) -> Table:
    if ranking is None or ranking.control != study.focus:
        return Table(name, "", [], [])
    label, rows = study.label(ranking.control), []
    for method in ranking.versus:
        chances = bayesian_signed_rank((ranking.scores[ranking.control] - ranking.scores[method]).to_numpy(), ROPE)
        sure = [word for word, p in zip(("better", "equivalent", "worse"), chances, strict=True) if p >= CREDIBLE]
        cells = (Cell(p, format=".3f", bold=p >= CREDIBLE) for p in chances)
        rows.append([Cell(study.label(method)), *cells, Cell(sure[0] if sure else "undecided")])
    caption = (
        f"{title}: the Bayesian signed-rank test of {label} against each method on {len(ranking.scores)} datasets. The "
        f"columns give the probabilities that {label} is better, practically equivalent (within {ROPE:g} point) and "
        f"worse. A decision needs {CREDIBLE:g}."
    )
    return Table(name, caption, ["Against", "Better", "Equivalent", "Worse", "Decision"], rows, notes=notes)


def _sweeps(study: Study, palette: Mapping[str, Look]) -> Iterator[Drawing]:
    entries = [entry for level in study.levels for entry in level.entries]
    scores = pd.DataFrame(
        [(entry.dataset, entry.method, *score(entry, study.metric)) for entry in entries],
        columns=["dataset", "method", "value", "std"],
    )
    values = {key: pd.Series([entry.swept.get(key) for entry in entries], dtype=object) for key in study.swept}
    varied = [key for key in study.swept if values[key].nunique() > 1]
    for key in (key for key in varied if key != "seed"):
        means = _mean(scores.assign(x=values[key]), ["dataset", "method", "x"])
        x_label = study.heading(key)
        caption = f"The {in_prose(study.metric)} against {x_label}"
        caption += f", averaged over {', '.join(others)}" if (others := [k for k in varied if k != key]) else ""
        if len(study.datasets) > MOST_PANELS or (key in study.conditions and len(study.datasets) > 1):
            # Every point rests on the same datasets, so that a gap cannot look like a rise or a fall.
            scored = means[means["method"].isin(means.dropna(subset="value")["method"])]
            sizes = scored.groupby("dataset")["value"].count()
            whole = scored[
                scored["dataset"].isin(sizes.index[sizes == len(scored.groupby(["method", "x"], dropna=False))])
            ]
            title = f"Mean of {whole['dataset'].nunique()} datasets"
            means = _mean(whole.assign(dataset=title, std=float("nan")), ["dataset", "method", "x"])
            caption += ". Each point is a mean over the datasets that have every score."
        else:
            caption += ". The bands span one standard deviation."
        y_label = f"{metric_label(study.metric)} (%)"
        draw = partial(charts.sweep, means, x_label, y_label, study.label, palette) if means["value"].count() else None
        yield Drawing(f"{prefix(study)}by_{file_name(key)}", caption, draw, names.notes(entries))


def _mean(scores: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Missing where any of the scores is, so that a mean never rests on the lucky part of them."""
    groups = scores.groupby(keys, dropna=False, sort=False)[["value", "std"]]
    return groups.mean().where(groups.count().eq(groups.size(), axis=0)).reset_index()
