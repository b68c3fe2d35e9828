"""The claims that only the RIFSVM paper makes, and where our reading of it may matter."""

import pandas as pd

from imbsvm import conf
from imbsvm.reports import published
from imbsvm.reports.claims import Evidence, answer
from imbsvm.reports.names import task_label
from imbsvm.reports.paper import Paper
from imbsvm.reports.render.blocks import Answer
from imbsvm.wording import counted, listed

K_TASKS = conf.experiments()["rifsvm_k"]["datasets"]


def claims(paper: Paper) -> list[Answer]:
    return [
        answer(
            paper,
            "synthetic",
            "Does it beat IFSVM on the synthetic sets?",
            "a gain over IFSVM on synthetic data",
            _synthetic(paper),
        ),
        answer(paper, "k", "Is k near √N best?", "k near √N as the best choice", [_k_near_root(paper)]),
    ]


def k_scores(paper: Paper) -> pd.DataFrame:
    """The scores of the sweep over k, whose multiple of √N is in the column `x`."""
    scores = paper.scores[paper.scores["experiment"] == "rifsvm_k"]
    return scores.assign(x=scores.get("k_scale", float("nan")))


def _synthetic(paper: Paper) -> list[Evidence]:
    printed = published.wide("rifsvm_synthetic")
    return [
        Evidence.missing(task_label(task))
        if ours.isna().any()
        else Evidence(
            bool(round(ours["rifsvm"], 2) > round(ours["ifsvm"], 2)),
            f"{task_label(task)}: G-mean {ours['rifsvm']:.2f} against {ours['ifsvm']:.2f} (published: "
            f"{printed.at[task, 'rifsvm']:.2f} against {printed.at[task, 'ifsvm']:.2f}).",
        )
        for task, ours in paper.wide("rifsvm_synthetic").iterrows()
    ]


def _k_near_root(paper: Paper) -> Evidence:
    """Holds if the mean G-mean peaks between √N / 2 and 2 √N, the range that the paper recommends."""
    scores = k_scores(paper).query("method == 'rifsvm' and metric == 'g_mean'")
    table = scores.dropna(subset="x").pivot(index="dataset", columns="x", values="value").dropna().round(6)
    near = (table.columns >= 0.5) & (table.columns <= 2)
    if table.empty or near.all() or not near.any():
        return Evidence.missing("The sweep over k")
    mean = table.mean()
    lead = table.loc[:, near].max(axis="columns") - table.loc[:, ~near].max(axis="columns")
    spread = (table.max(axis="columns") - table.min(axis="columns")).max()
    text = (
        f"The mean G-mean is highest at k = {mean.idxmax():.2g} √N. The best k lies between √N / 2 and 2 √N on "
        f"{(lead > 0).sum()} of {counted(len(table), 'task')}, outside on {(lead < 0).sum()}, and ties on "
        f"{(lead == 0).sum()}. The choice of k moves the mean by {mean.max() - mean.min():.2f} points, and no task by "
        f"more than {spread:.2f}; repetitions vary by {scores['std'].median():.2f} (median standard deviation)."
    )
    return Evidence(bool(mean[near].max() > mean[~near].max()), text, table.shape[0] == len(K_TASKS) and len(mean) >= 5)


def caveats(paper: Paper) -> list[str]:
    glass = published.wide("rifsvm").at["uci/glass", "rifsvm"]
    ours = {r.dataset: r.score()[0] for r in paper.select("rifsvm", method="rifsvm") if "glass" in r.dataset}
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
