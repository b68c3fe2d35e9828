"""One method against others, over several datasets."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from imbsvm.metrics import TIE_DIGITS

ALPHA = 0.05
WILCOXON_LEAST = 6  # with fewer datasets not even a clean sweep is significant at ALPHA
PRIOR_STRENGTH = 0.5  # of the Bayesian test's one imagined tie, as its authors recommend
POSTERIOR_SAMPLES = 50_000


@dataclass(frozen=True)
class Versus:
    """The chosen method against one other, dataset by dataset. Wins and a positive lead favour the chosen one."""

    wins: int
    ties: int
    losses: int
    mean_lead: float
    r_plus: float  # the sum of the ranks of the wins, when the differences are ranked by size
    r_minus: float
    p: float  # two-sided Wilcoxon signed-rank test
    p_holm: float

    @property
    def tally(self) -> str:
        return f"{self.wins} / {self.ties} / {self.losses}"

    def side(self, alpha: float = ALPHA) -> int:
        """1 if the chosen method is significantly better after Holm's correction, -1 if it is worse, and else 0."""
        return int(np.sign(self.r_plus - self.r_minus)) if self.p_holm < alpha else 0


def versus(scores: pd.DataFrame, chosen: str) -> dict[str, Versus]:
    """Set one column of `scores` against each of the others, on the rows that both have. Higher is better."""
    tests = {other: _versus(scores[[chosen, other]].dropna().to_numpy(float)) for other in scores.columns.drop(chosen)}
    adjusted = holm(np.array([test.p for test in tests.values()])).tolist()
    return {other: replace(test, p_holm=p) for (other, test), p in zip(tests.items(), adjusted, strict=True)}


def _versus(both: np.ndarray) -> Versus:
    differences, scale = both[:, 0] - both[:, 1], np.abs(both).max(initial=0)
    leads = without_noise(differences, scale)
    wins, ties, losses = (int(np.sum(case)) for case in (leads > 0, leads == 0, leads < 0))
    mean_lead = float(differences.mean()) if without_noise(differences.sum(), scale * len(both)) else 0.0
    r_plus, r_minus, p = wilcoxon(leads)
    return Versus(wins, ties, losses, mean_lead, r_plus, r_minus, p, p)


def wilcoxon(differences: np.ndarray) -> tuple[float, float, float]:
    """Wilcoxon's signed-rank test, exact for any number of differences and any ties among them.

    Differences of zero carry no evidence and are left out. Equal sizes share their average rank.

    Returns
    -------
    r_plus, r_minus, p
        The sums of the ranks of the positive and of the negative differences, and the two-sided p-value.
    """
    differences = differences[differences != 0]
    ranks = rankdata(np.abs(differences))
    r_plus, r_minus = float(ranks[differences > 0].sum()), float(ranks[differences < 0].sum())
    # chances[s] is the chance that the ranks so far, each counted on the toss of a coin, add up to s halves.
    chances = np.zeros(round(2 * min(r_plus, r_minus)) + 1)
    chances[0], reach = 1.0, 1
    for halves in np.sort(2 * ranks).astype(int).tolist():
        reach = min(reach + halves, len(chances))
        chances[halves:reach] += chances[: max(reach - halves, 0)]
        chances[:reach] /= 2
    return r_plus, r_minus, min(1.0, 2 * float(chances.sum()))


def bayesian_signed_rank(differences: np.ndarray, rope: float) -> tuple[float, float, float]:
    """The Bayesian signed-rank test of Benavoli, Corani, Demšar and Zaffalon (JMLR 18, 2017).

    Parameters
    ----------
    differences
        One method's scores minus another's, per dataset.
    rope
        The region of practical equivalence: a difference of at most this size does not matter.

    Returns
    -------
    better, equivalent, worse
        The probability that each is the likeliest outcome for the first method. They are sampled with a fixed seed.
    """
    values = np.r_[0.0, differences]
    means = np.round((values[:, None] + values) / 2, TIE_DIGITS)
    prior = np.r_[PRIOR_STRENGTH, np.ones(len(differences))]
    weights = np.random.default_rng(0).dirichlet(prior, POSTERIOR_SAMPLES).astype(np.float32)
    beyond = (np.heaviside(side - rope, 0.5).astype(np.float32) for side in (means, -means))
    better, worse = (np.vecdot(weights @ pairs, weights) for pairs in beyond)
    shares = np.bincount(np.argmax([better, 1 - better - worse, worse], axis=0), minlength=3) / POSTERIOR_SAMPLES
    return float(shares[0]), float(shares[1]), float(shares[2])


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's step-down adjustment, in the order given."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def without_noise(values: np.ndarray, scale: np.ndarray | float) -> np.ndarray:
    """The values in units of `scale`, rounded so that those that differ by rounding errors alone are equal."""
    return np.round(values / np.where(scale > 0, scale, 1.0), TIE_DIGITS)


def format_p(p: float, prefix: bool = True) -> str:
    if p < 0.001:
        return "p < 0.001" if prefix else "< 0.001"
    return f"p = {p:.3f}" if prefix else f"{p:.3f}"
