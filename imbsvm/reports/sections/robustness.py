"""The audit: whether the papers' methods lose less to wrong labels than the control does."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from imbsvm.reports import names
from imbsvm.reports.names import CONTROL, in_prose
from imbsvm.reports.render.blocks import Cell, Table
from imbsvm.reports.stats import Versus, format_p, versus
from imbsvm.reports.stats.paired import WILCOXON_LEAST
from imbsvm.reports.study import Study
from imbsvm.wording import counted, listed

NOISE = "noise"  # the audit's experiment


class Result(NamedTuple):
    """One method at one rate of noise. The tests set the control against it."""

    method: str
    rate: float
    score: float
    loss: float  # since the lowest rate
    scores: Versus | None
    losses: Versus | None


def _scores(study: Study) -> pd.DataFrame:
    """Tasks by (rate, method), for the tasks that have every score."""
    tables = {level.entries[0].label_noise: study.scores(level.entries) for level in study.levels}
    return pd.concat(tables, axis=1).dropna()


def results(study: Study) -> Iterator[Result]:
    scores = _scores(study)
    rates = list(scores.columns.unique(level=0))
    for rate in rates if len(scores) else ():
        losses = scores[rates[0]] - scores[rate]
        by_score, by_loss = versus(scores[rate], CONTROL), versus(losses, CONTROL) if rate != rates[0] else {}
        for method in scores[rate]:
            means = scores[rate][method].mean(), losses[method].mean()
            yield Result(method, rate, *means, by_score.get(method), by_loss.get(method))


def sentences(study: Study) -> list[str]:
    """For each method but the control, whether it is the more robust."""
    found, tasks = list(results(study)), len(_scores(study))
    control = {each.rate: each for each in found if each.method == CONTROL}
    lines = []
    for method in dict.fromkeys(each.method for each in found if each.losses):
        noisy = [(each, each.losses) for each in found if each.method == method and each.losses]
        changes = (
            f"{-each.loss:+z.1f} points at {each.rate:.0%} (control {-control[each.rate].loss:+z.1f}, "
            f"{format_p(test.p_holm)})"
            for each, test in noisy
        )
        last = noisy[-1][0]
        lines.append(
            f"{_verdict(study.label(method), {each.rate: test.side() for each, test in noisy}, tasks)} On "
            f"{counted(tasks, 'task')} its mean {in_prose(study.metric)} changes by {listed(changes)}. It ends at "
            f"{last.score:.1f}, and the control at {control[last.rate].score:.1f}."
        )
    return lines


def _verdict(label: str, sides: dict[float, int], tasks: int) -> str:
    """`sides` is 1 at each rate at which the control loses significantly more, and -1 where it loses less."""
    if tasks < WILCOXON_LEAST:
        return f"These are too few tasks to tell whether {label} is more robust to wrong labels than the control."
    rates = {
        word: [f"{rate:.0%}" for rate in sides if sides[rate] == side] for word, side in (("more", 1), ("less", -1))
    }
    if not any(rates.values()):
        return f"{label} is neither significantly more nor less robust to wrong labels than the class-weighted control."
    found = [f"significantly {word} robust at {listed(where)} wrong labels" for word, where in rates.items() if where]
    return f"{label} is {listed(found)} than the class-weighted control."


def table(study: Study) -> Table:
    def tested(test: Versus | None) -> list[Cell]:
        if test is None:
            return [Cell(""), Cell("")]
        return [Cell(-test.mean_lead, format="+.2f"), Cell(format_p(test.p_holm, prefix=False))]

    rows = [
        [
            *(Cell(f"{each.rate:.0%}"), Cell(study.label(each.method)), Cell(each.score), *tested(each.scores)),
            *(Cell(each.loss), *tested(each.losses)),
        ]
        for each in results(study)
    ]
    caption = (
        f"The mean {in_prose(study.metric)} (%) of {counted(len(_scores(study)), 'task')} under label noise, and its "
        "loss since the run without noise. A robust method loses less than the control. The p-values are Wilcoxon's, "
        "with Holm's correction within each rate."
    )
    header = ["Noise", "Method", "Score", "Minus control", "p", "Loss", "Minus control's", "p of loss"]
    return Table("robustness", caption, header, rows, 2, names.notes(study.entries))
