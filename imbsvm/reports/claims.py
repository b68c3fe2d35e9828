"""The papers' main claims, each with an answer computed from the results."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from imbsvm.reports import published, verdicts
from imbsvm.reports.names import counted, listed, metric_label, task_label
from imbsvm.reports.paper_tables import memorisation
from imbsvm.reports.published import CONTROL
from imbsvm.reports.reproduction import K_TASKS, RANKED_METRICS, Reproduction
from imbsvm.reports.stats import Ranking, format_p, rank

YES, PARTLY, NO, OPEN, MEASURED = "yes", "partly", "no", "open", "measured"
WILCOXON_LEAST = 6  # with fewer tasks not even a clean sweep is significant at 0.05
WGMM_EXPERIMENTS = {"wgmm_linear": "Linear kernel", "wgmm_rbf": "RBF kernel"}
RANKED = {  # per paper: title, experiment, metric
    "rifsvm": [(metric_label(metric), "rifsvm", metric) for metric in RANKED_METRICS],
    "wgmm": [(title, experiment, "g_mean") for experiment, title in WGMM_EXPERIMENTS.items()],
}
WORDING = {  # as a question and as a statement
    "scores": ("Does its own G-mean come out as published?", "its published scores"),
    "first": ("Does it rank first among the paper's methods?", "first place"),
    "significant": ("Is its lead significant?", "a significant lead"),
    "control": ("Does it beat a class-weighted SVM?", "a gain over a class-weighted SVM"),
    "synthetic": ("Does it beat IFSVM on the synthetic sets?", "a gain over IFSVM on the synthetic sets"),
    "k": ("Is k near √N best?", "k near √N as the best choice"),
    "lambdas": ("Is λ₁ > λ₂ usually chosen?", "λ₁ > λ₂ as the usual choice"),
    "training": ("Does it reach zero training error?", "zero training error"),
    "memorisation": ("What is memorisation worth on tasks with duplicate rows?", "the worth of memorisation"),
}


@dataclass(frozen=True)
class Claim:
    key: str
    answer: str
    evidence: list[str]
    provisional: bool  # from a quick run, or from only some of the results that it needs

    @property
    def question(self) -> str:
        return WORDING[self.key][0]

    @property
    def statement(self) -> str:
        return WORDING[self.key][1]


@dataclass(frozen=True)
class Part:
    """One piece of evidence. `holds` is None where the results cannot tell."""

    holds: bool | None
    text: str
    complete: bool = True
    in_part: bool = False  # it holds, but less widely than in the paper


def claims(run: Reproduction, paper: str) -> list[Claim]:
    if paper == "rifsvm":
        tables = {"G-mean": "rifsvm"}
        own = [_claim(run, "synthetic", _synthetic(run)), _claim(run, "k", [_k_near_root(run)])]
    else:
        tables = {title: experiment for experiment, title in WGMM_EXPERIMENTS.items()}
        own = [
            _claim(run, "lambdas", [_lambdas(run, *item) for item in tables.items()]),
            _claim(run, "training", [_training(run, *item) for item in tables.items()]),
            _memorisation(run),
        ]
    return [
        _own_scores(run, paper, tables),
        _claim(run, "first", [_first(run, paper, *item) for item in RANKED[paper]]),
        _claim(run, "significant", [_significant(run, paper, *item) for item in RANKED[paper]]),
        _claim(run, "control", [_control(run, paper, *item) for item in tables.items()]),
        *own,
    ]


def summary(answered: Sequence[Claim]) -> str:
    """The answers in a few sentences."""
    starts = {YES: "Confirmed", PARTLY: "Confirmed in part", NO: "Not confirmed", OPEN: "Still open"}
    groups = {start: [c.statement for c in answered if c.answer == answer] for answer, start in starts.items()}
    text = " ".join(f"{start}: {'; '.join(statements)}." for start, statements in groups.items() if statements)
    return f"Provisional. {text}" if any(claim.provisional for claim in answered) else text


def _claim(run: Reproduction, key: str, parts: Sequence[Part], answer: str = "") -> Claim:
    """Yes if every part that can be told holds, no if none does."""
    told = ({part.holds for part in parts} | {False for part in parts if part.in_part}) - {None}
    answer = answer or (OPEN if not told else PARTLY if len(told) == 2 else YES if True in told else NO)
    provisional = answer != OPEN and (run.quick or not all(part.complete for part in parts))
    return Claim(key, answer, [part.text for part in parts], provisional)


def _untold(title: str, why: str = "not run") -> Part:
    return Part(None, f"{title}: {why}.", complete=False)


def _own_scores(run: Reproduction, paper: str, tables: dict[str, str]) -> Claim:
    own = run.verdicts[(run.verdicts["method"] == paper) & (run.verdicts["metric"] == "g_mean")]
    own = own[own["experiment"].isin(list(tables.values()))]
    parts = []
    for experiment, cells in own.groupby("experiment"):
        text = f"{published.SCORE_TABLES[experiment]}: {verdicts.describe(cells)}."
        for verdict, off in cells[cells["verdict"].isin(["higher", "lower"])].groupby("verdict"):
            off = off.sort_values("difference", key=abs, ascending=False)
            tasks = (f"{task_label(cell.dataset)} ({cell.difference:+.1f})" for cell in off.itertuples())
            text += f" {verdict.capitalize()}: {listed(tasks, 5)}."
        parts.append(Part(None, text, complete=bool(cells["value"].notna().all())))
    judged, matches = own["value"].count(), verdicts.tally(own)["match"]
    answer = OPEN if not judged else YES if matches == judged else PARTLY if matches else NO
    return _claim(run, "scores", parts, answer)


def _whole(ranking: Ranking, experiment: str) -> bool:
    return bool(ranking.scores.shape == published.wide(experiment).shape)


def _first(run: Reproduction, paper: str, title: str, experiment: str, metric: str) -> Part:
    ranking = run.ranking(experiment, metric)
    if ranking is None or paper not in ranking.mean_ranks:
        return _untold(title, "too few results to rank")
    printed = rank(published.wide(experiment, metric))
    others = [method for method in ranking.leaders if method != paper]
    leader = f"{'level with' if paper in ranking.leaders else 'behind'} {listed(map(run.label, others))}"
    text = (
        f"{title}: place {ranking.place(paper)} of {len(ranking.mean_ranks)} on {len(ranking.scores)} tasks, mean rank "
        f"{ranking.mean_ranks[paper]:.2f}{f', {leader} ({ranking.mean_ranks[others[0]]:.2f})' if others else ''}. "
        f"By the published table: place {printed.place(paper)}, {printed.mean_ranks[paper]:.2f}."
    )
    if experiment == "wgmm_rbf" and _whole(ranking, experiment):
        half = printed.scores.index[-(len(printed.scores) // 2) :]  # the table is in order of imbalance
        ours, theirs = (rank(table.scores.loc[half]).place(paper) for table in (ranking, printed))
        text += (
            f" The paper claims this lead only for high imbalance. On the {len(half)} most imbalanced tasks it has "
            f"place {ours} (published: {theirs})."
        )
    return Part(ranking.leaders == [paper], text, _whole(ranking, experiment))


def _significant(run: Reproduction, paper: str, title: str, experiment: str, metric: str) -> Part:
    """Holds if the method leads, and significantly so over every method that it does in the published table."""
    ranking = run.ranking(experiment, metric)
    if ranking is None or paper not in ranking.mean_ranks:
        return _untold(title, "too few results to test")

    def beaten(by: Ranking) -> list[str]:
        return [m for m in by.mean_ranks if by.differ(paper, m) and by.mean_ranks[m] > by.mean_ranks[paper]]

    printed = rank(published.wide(experiment, metric))
    ours, theirs = beaten(ranking), beaten(printed)
    ahead = [method for method in ranking.mean_ranks if ranking.differ(paper, method) and method not in ours]
    text = (
        f"{title}: by Nemenyi's test it is significantly ahead of {len(ours)} of {len(ranking.mean_ranks) - 1} methods"
        + (f" ({listed(map(run.label, ours))})" if ours else "")
        + (f" and behind {listed(map(run.label, ahead))}" if ahead else "")
        + f". By the published table: ahead of {len(theirs)} of {len(printed.mean_ranks) - 1}."
    )
    lost = set(theirs).intersection(ranking.mean_ranks).difference(ours)
    return Part(ranking.leaders == [paper] and bool(ours), text, _whole(ranking, experiment), in_part=bool(lost))


def _control(run: Reproduction, paper: str, title: str, experiment: str) -> Part:
    table = run.wide(experiment, control=True)[[paper, CONTROL]]
    both = table.dropna()
    if len(both) < 2:
        return _untold(title, "too few results to test")
    ranking = rank(both, control=paper)
    versus = ranking.versus[CONTROL]
    text = (
        f"{title}: higher on {versus.wins}, level on {versus.ties} and lower on {versus.losses} of {len(both)} tasks; "
        f"mean difference {versus.mean_lead:+.2f} points (Wilcoxon, {format_p(versus.p)})."
    )
    cells = [run.select(experiment, method=method)[0].grid_scores.shape[1] for method in (paper, CONTROL)]
    if cells[0] > cells[1]:
        text += f" It chooses from {cells[0]:,} grid cells and the control from {cells[1]:,}, which favours it here."
    if len(both) < WILCOXON_LEAST:
        return Part(None, f"{text} Too few tasks for any difference to be significant.", complete=False)
    return Part(versus.p < ranking.alpha and versus.mean_lead > 0, text, len(both) == len(table))


def _synthetic(run: Reproduction) -> list[Part]:
    printed = published.wide("rifsvm_synthetic")
    return [
        _untold(task_label(task))
        if ours.isna().any()
        else Part(
            bool(round(ours["rifsvm"], 2) > round(ours["ifsvm"], 2)),
            f"{task_label(task)}: G-mean {ours['rifsvm']:.2f} against {ours['ifsvm']:.2f} (published: "
            f"{printed.at[task, 'rifsvm']:.2f} against {printed.at[task, 'ifsvm']:.2f}).",
        )
        for task, ours in run.wide("rifsvm_synthetic").iterrows()
    ]


def _k_near_root(run: Reproduction) -> Part:
    """Holds if the mean G-mean peaks between √N / 2 and 2 √N, the range that the paper recommends."""
    scores = run.scores.query("experiment == 'rifsvm_k' and method == 'rifsvm' and metric == 'g_mean'")
    table = scores.dropna(subset="k_scale").pivot(index="dataset", columns="k_scale", values="value").dropna().round(6)
    near = (table.columns >= 0.5) & (table.columns <= 2)
    if table.empty or near.all() or not near.any():
        return _untold("The sweep over k")
    mean = table.mean()
    lead = table.loc[:, near].max(axis="columns") - table.loc[:, ~near].max(axis="columns")
    spread = (table.max(axis="columns") - table.min(axis="columns")).max()
    text = (
        f"The mean G-mean is highest at k = {mean.idxmax():.2g} √N. The best k lies between √N / 2 and 2 √N on "
        f"{(lead > 0).sum()} of {counted(len(table), 'task')}, outside on {(lead < 0).sum()}, and ties on "
        f"{(lead == 0).sum()}. The choice of k moves the mean by {mean.max() - mean.min():.2f} points, and no task by "
        f"more than {spread:.2f}; repetitions vary by {scores['std'].median():.2f} (median standard deviation)."
    )
    return Part(bool(mean[near].max() > mean[~near].max()), text, table.shape[0] == len(K_TASKS) and len(mean) >= 5)


def chosen_lambdas(run: Reproduction, experiment: str) -> pd.DataFrame:
    """WGMM's chosen lambda1 and lambda2 per task, in the paper's order of tasks."""
    chosen = {record.dataset: record.best_params for record in run.select(experiment, method="wgmm")}
    frame = pd.DataFrame.from_dict(chosen, orient="index")
    return frame.reindex(index=published.wide(experiment).index, columns=["lambda1", "lambda2"])


def _lambdas(run: Reproduction, title: str, experiment: str) -> Part:
    chosen = chosen_lambdas(run, experiment)
    lead = (chosen["lambda1"] - chosen["lambda2"]).dropna()
    if lead.empty:
        return _untold(title)
    text = (
        f"{title}: λ₁ > λ₂ on {(lead > 0).sum()}, equal on {(lead == 0).sum()} and λ₁ < λ₂ on {(lead < 0).sum()} of "
        f"{counted(len(lead), 'task')}."
    )
    return Part(bool((lead > 0).mean() > 0.5), text, len(lead) == len(chosen))


def _training(run: Reproduction, title: str, experiment: str) -> Part:
    errors = run.wide(experiment, "train_error")["wgmm"]
    plain = run.wide(experiment, "train_error_no_memory")["wgmm"].dropna()
    if not errors.count():
        return _untold(title)
    text = (
        f"{title}: zero on {(errors == 0).sum()} of {counted(errors.count(), 'task')}. Without the look-up of training "
        f"rows (equation 3) it is zero on {(plain == 0).sum()}, and at most {plain.max():.1f}%."
    )
    return Part(bool(errors.max() == 0), text, bool(errors.notna().all()))


def _memorisation(run: Reproduction) -> Claim:
    gains = memorisation(run)
    parts = []
    for experiment, title in WGMM_EXPERIMENTS.items():
        own = gains[gains["experiment"] == experiment]
        if own.empty:
            parts.append(_untold(title, "no task with duplicates was run"))
            continue
        most = listed(f"{task_label(row.task)} ({row.gain:+.2f})" for row in own[own["gain"] > 0].head(3).itertuples())
        text = f"{title}: {own['gain'].mean():+.2f} points of G-mean on average over {counted(len(own), 'task')}"
        complete = bool(run.wide(experiment)["wgmm"].notna().all())
        parts.append(Part(None, f"{text}, most on {most}." if most else f"{text}.", complete))
    return _claim(run, "memorisation", parts, OPEN if gains.empty else MEASURED)


def readings(run: Reproduction, paper: str) -> list[str]:
    """Where a difference may come from our reading of the paper rather than from the paper."""
    if paper == "wgmm":
        return [
            "The paper does not say whether features are scaled or how folds are scored. We use raw features and pool "
            "the out-of-fold predictions, a reading inferred from its LR and WGMM columns.",
            "It names no variant of FSVM-CIL and no grid for GMM's influence width. We take the hyperplane distance "
            "with exponential decay, and tune the width. A fixed width would leave GMM weaker.",
            "It leaves open whose radius enters the influence function; we take the memorised row's. We take the "
            "offset b from the free support vectors only, as the optimality conditions require.",
            "Where grid cells tie we take the first, which has the smallest λ₁. Another rule may choose λ₁ > λ₂ more "
            "often.",
        ]
    glass = published.wide("rifsvm").at["uci/glass", "rifsvm"]
    ours = {r.dataset: r.score()[0] for r in run.select("rifsvm", method="rifsvm") if "glass" in r.dataset}
    found = listed(f"{score:.2f} on {task_label(task)}" for task, score in ours.items())
    return [
        "Methods marked † are reconstructed, as their original texts were not available. A difference in their "
        "columns, and so in the ranks, may be ours.",
        "The paper does not say how its ten runs split the data. We use 10 x 5-fold cross-validation, with features "
        "scaled on each training part.",
        "Its description of glass fits no single task. Our glass follows its classes, and glass-alt the shape of its "
        f"scores; only glass is judged and ranked. It prints a G-mean of {glass:.2f} for RIFSVM"
        + (f", and we get {found}." if found else "."),
        "For wine it names class 1 as the minority, but gives the size of class 3, which we use.",
        "It gives neither the size of Data2 nor the tasks of its sweep over k, and Data1's spread is read as a "
        "standard deviation. In equation 24 we take the maximum over the majority rows.",
    ]
