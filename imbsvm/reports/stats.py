"""Rank statistics for several methods scored on several datasets (Demšar, JMLR 7, 2006).

`rank` returns one `Ranking`; the diagram, the table, the sentence and the JSON are all views of it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from imbsvm.reports.names import counted, listed

DIGITS = 12  # scores that agree to this many digits are tied: what remains is rounding noise
ENUMERATED = 13  # up to this many datasets SciPy tries every sign pattern, taking a second; one array does the same


class TooFewScores(ValueError):
    """Fewer than two methods, or fewer than two datasets that all of them have a score on."""


@dataclass(frozen=True)
class Versus:
    """The chosen method against one other, dataset by dataset. Wins and a positive lead favour the chosen one."""

    wins: int
    ties: int
    losses: int
    mean_lead: float
    p: float  # two-sided Wilcoxon signed-rank test
    p_holm: float


@dataclass(frozen=True)
class Ranking:
    scores: pd.DataFrame  # the complete part of the table: datasets by methods
    higher_is_better: bool
    alpha: float
    mean_ranks: dict[str, float]  # best first
    friedman_chi2: float
    friedman_f: float  # Iman-Davenport; infinite if all datasets give the same order without ties
    p_value: float
    critical_difference: float
    control: str
    versus: dict[str, Versus]
    dropped_methods: list[str]  # no score at all
    dropped_datasets: dict[str, list[str]]  # with the methods that lack a score there

    @property
    def significant(self) -> bool:
        return self.p_value < self.alpha

    @property
    def leaders(self) -> list[str]:
        """The method with the best mean rank, or all that share it."""
        return [method for method in self.mean_ranks if self.place(method) == 1]

    def place(self, method: str) -> int:
        return 1 + sum(other < self.mean_ranks[method] for other in self.mean_ranks.values())

    def differ(self, a: str, b: str) -> bool:
        """Nemenyi's test, which applies only once Friedman's has found a difference."""
        return self.significant and abs(self.mean_ranks[a] - self.mean_ranks[b]) > self.critical_difference

    @property
    def groups(self) -> list[list[str]]:
        """The largest sets of two or more methods within which no pair differs: the bars of the diagram."""
        order = list(self.mean_ranks)
        groups: list[list[str]] = []
        for start, first in enumerate(order):
            group = [method for method in order[start:] if not self.differ(first, method)]
            if len(group) > 1 and not (groups and group[-1] == groups[-1][-1]):
                groups.append(group)
        return groups

    def sentence(self, label: Callable[[str], str] = str) -> str:
        """What the tests show, and what was left out of them."""
        best, *others = self.mean_ranks
        datasets = counted(len(self.scores), "dataset")
        if len(self.leaders) == len(self.mean_ranks):
            return f"All {len(self.leaders)} methods have the same mean rank on {datasets}. {self.gaps(label)}".strip()
        verb = "ranks" if len(self.leaders) == 1 else "tie for"
        text = (
            f"{listed(map(label, self.leaders))} {verb} first of {len(self.mean_ranks)} methods on {datasets} "
            f"(mean rank {self.mean_ranks[best]:.2f})"
        )
        test = f"Friedman test, Iman-Davenport F = {format_f(self.friedman_f)}, {format_p(self.p_value)}"
        if not self.significant:
            text += f", but the methods do not differ significantly at alpha = {self.alpha:g} ({test})."
        else:
            behind = [label(method) for method in others if self.differ(best, method)]
            level = [label(m) for m in others if not self.differ(best, m) and m not in self.leaders]
            lead = f"significant over {listed(behind)}" if behind else "not significant over any other method"
            lead += f", but not over {listed(level)}" if behind and level else ""
            text += (
                f". The methods differ ({test}). By Nemenyi's test (alpha = {self.alpha:g}, critical difference "
                f"{self.critical_difference:.2f}) the lead is {lead}."
            )
        return f"{text} {self.gaps(label)}".strip()

    def gaps(self, label: Callable[[str], str] = str) -> str:
        """Names what was dropped for want of a score; empty if nothing was."""
        dropped = [f"{label(method)} (no scores)" for method in self.dropped_methods]
        for name, lacking in self.dropped_datasets.items():
            why = "no scores" if len(lacking) == len(self.mean_ranks) else f"lacks {listed(map(label, lacking), 3)}"
            dropped.append(f"{name} ({why})")
        return f"Left out: {listed(dropped)}." if dropped else ""

    def as_dict(self) -> dict[str, Any]:
        """Plain values for JSON, which has no infinity: an infinite F is None."""
        return {
            "datasets": len(self.scores),
            "methods": len(self.mean_ranks),
            "higher_is_better": self.higher_is_better,
            "alpha": self.alpha,
            "mean_ranks": self.mean_ranks,
            "friedman_chi2": self.friedman_chi2,
            "friedman_f": self.friedman_f if math.isfinite(self.friedman_f) else None,
            "p_value": self.p_value,
            "significant": self.significant,
            "critical_difference": self.critical_difference,
            "groups": self.groups,
            "control": self.control,
            "wilcoxon": {method: vars(result) for method, result in self.versus.items()},
            "dropped_methods": self.dropped_methods,
            "dropped_datasets": self.dropped_datasets,
            "summary": self.sentence(),
        }


def rank(
    scores: pd.DataFrame, *, higher_is_better: bool = True, alpha: float = 0.05, control: str | None = None
) -> Ranking:
    """Rank the columns (methods) of `scores` over its rows (datasets).

    Tied scores share their average rank, and the Friedman statistic takes no tie correction. Methods without any
    score are dropped, then datasets that lack one. Wilcoxon's test sets `control` (default: the best ranked) against
    each other method.
    """
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie between 0 and 1, not {alpha:g}.")
    present = scores.dropna(axis="columns", how="all")
    complete = present.dropna().astype(float)
    dropped = {str(name): list(row.index[row]) for name, row in present.isna().iterrows() if row.any()}
    n, k = complete.shape
    if k < 2 or n < 2:
        lacking = listed(dict.fromkeys(method for methods in dropped.values() for method in methods))
        raise TooFewScores(
            f"Ranking needs at least 2 methods with scores on the same 2 datasets, and there are scores for "
            f"{counted(k, 'method')} on {counted(n, 'shared dataset')}."
            + (f" Scores are missing for {lacking}." if dropped else "")
        )
    if control is not None and control not in complete:
        raise ValueError(f"There are no scores of a method {control!r}. Choose from: {', '.join(complete.columns)}.")

    merit = complete if higher_is_better else -complete
    ranks = _denoise(merit.to_numpy(), np.abs(merit.to_numpy()).max(axis=1, keepdims=True))
    totals = pd.Series(stats.rankdata(-ranks, axis=1).sum(axis=0), index=complete.columns).sort_values(kind="stable")
    chi2, f, p = _friedman(totals.to_numpy(), n)
    control = totals.index[0] if control is None else control
    return Ranking(
        scores=complete,
        higher_is_better=higher_is_better,
        alpha=alpha,
        mean_ranks=(totals / n).to_dict(),
        friedman_chi2=chi2,
        friedman_f=f,
        p_value=p,
        critical_difference=critical_difference(k, n, alpha),
        control=control,
        versus=_versus(merit[totals.index], control),
        dropped_methods=[method for method in scores if method not in present],
        dropped_datasets=dropped,
    )


@cache
def critical_difference(methods: int, datasets: int, alpha: float = 0.05) -> float:
    """The least difference of mean ranks that Nemenyi's test finds significant."""
    q = stats.studentized_range.ppf(1 - alpha, methods, np.inf) / math.sqrt(2)
    return float(q * math.sqrt(methods * (methods + 1) / (6 * datasets)))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def format_p(p: float, prefix: bool = True) -> str:
    if p < 0.001:
        return "p < 0.001" if prefix else "< 0.001"
    return f"p = {p:.3f}" if prefix else f"{p:.3f}"


def format_f(f: float) -> str:
    return f"{f:.2f}" if math.isfinite(f) else "infinite"


def _denoise(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    return np.round(values / np.where(scale > 0, scale, 1.0), DIGITS)


def _friedman(totals: np.ndarray, n: int) -> tuple[float, float, float]:
    """Friedman's chi-square, Iman and Davenport's F and its p-value, from each method's sum of ranks."""
    k = len(totals)
    spread = float(np.sum((totals - n * (k + 1) / 2) ** 2))  # sums of halves, so exact
    largest = n * n * k * (k * k - 1) / 12
    chi2 = 12 * spread / (n * k * (k + 1))
    if spread == largest:
        # F would give p = 0 even for two datasets. The chance that n random orders are all the same is exact.
        return chi2, math.inf, math.exp(-(n - 1) * math.lgamma(k + 1))
    f = (n - 1) * spread / (largest - spread)
    return chi2, f, float(stats.f.sf(f, k - 1, (k - 1) * (n - 1)))


def _versus(merit: pd.DataFrame, control: str) -> dict[str, Versus]:
    leads = merit.drop(columns=control).rsub(merit[control], axis="index")
    scale = np.maximum(merit[leads.columns].abs().max(), merit[control].abs().max()).to_numpy()
    columns = _denoise(leads.to_numpy(), scale).T
    p = np.array([_wilcoxon(lead) for lead in columns])
    return {
        method: Versus(
            int(np.sum(lead > 0)),
            int(np.sum(lead == 0)),
            int(np.sum(lead < 0)),
            float(leads[method].mean()),
            float(raw),
            float(adjusted),
        )
        for method, lead, raw, adjusted in zip(leads, columns, p, holm(p), strict=True)
    }


def _wilcoxon(lead: np.ndarray) -> float:
    """Two-sided p-value; datasets on which the two methods tie carry no evidence and are left out."""
    if lead.any() and len(lead) > ENUMERATED:
        return float(stats.wilcoxon(lead).pvalue)
    lead = lead[lead != 0]
    ranks = stats.rankdata(np.abs(lead))
    sums = np.zeros(1)
    for value in ranks:
        sums = np.concatenate([sums, sums + value])
    return min(1.0, 2 * float(np.mean(sums <= min(ranks[lead > 0].sum(), ranks[lead < 0].sum()))))
