"""The claims that only the WGMM paper makes, and where our reading of it may matter."""

import pandas as pd

from imbsvm.papers.tasks import counted_tasks
from imbsvm.reports import published
from imbsvm.reports.claims import MEASURED, OPEN, Evidence, answer
from imbsvm.reports.names import task_label
from imbsvm.reports.paper import Paper
from imbsvm.reports.render.blocks import Answer, Cell, Table
from imbsvm.reports.stats import rank
from imbsvm.wording import counted, listed

KERNELS = {"wgmm_linear": "Linear kernel", "wgmm_rbf": "RBF kernel"}
CAVEATS = [
    "The paper does not say whether features are scaled or how folds are scored. We use raw features and pool "
    "the out-of-fold predictions, a reading inferred from its LR and WGMM columns.",
    "It names no variant of FSVM-CIL and no grid for GMM's influence width. We take the hyperplane distance "
    "with exponential decay, and tune the width.",
    "It leaves open whose radius enters the influence function; we take the memorised row's. We take the "
    "offset b from the free support vectors only, as the optimality conditions require.",
    "Where grid cells tie we take the first, which has the smallest λ₁. Another rule may choose λ₁ > λ₂ more often.",
]


def claims(paper: Paper) -> list[Answer]:
    lambdas, training = (
        [test(paper, title, name) for name, title in KERNELS.items()] for test in (_lambdas, _training)
    )
    return [
        answer(paper, "lambdas", "Is λ₁ > λ₂ usually chosen?", "λ₁ > λ₂ as the usual choice", lambdas),
        answer(paper, "training", "Does it reach zero training error?", "zero training error", training),
        _memorisation(paper),
    ]


def rank_at_high_imbalance(paper: Paper, experiment: str) -> str:
    """Empty unless every result is there."""
    ours, theirs = paper.wide(experiment), published.wide(experiment)
    if ours.isna().any(axis=None):
        return ""
    half = theirs.index[-(len(theirs) // 2) :]  # the table is in order of imbalance
    ours, theirs = (rank(table.loc[half]).place("wgmm") for table in (ours, theirs))
    return (
        f"The paper claims this lead only for high imbalance. On the {len(half)} most imbalanced tasks it has place "
        f"{ours} (published: {theirs})."
    )


def chosen_lambdas(paper: Paper, experiment: str) -> pd.DataFrame:
    """WGMM's chosen lambda1 and lambda2 per task, in the paper's order of tasks."""
    chosen = {record.dataset: record.best_params for record in paper.select(experiment, method="wgmm")}
    frame = pd.DataFrame.from_dict(chosen, orient="index")
    return frame.reindex(index=published.wide(experiment).index, columns=["lambda1", "lambda2"])


def _lambdas(paper: Paper, title: str, experiment: str) -> Evidence:
    chosen = chosen_lambdas(paper, experiment)
    lead = (chosen["lambda1"] - chosen["lambda2"]).dropna()
    if lead.empty:
        return Evidence.missing(title)
    text = (
        f"{title}: λ₁ > λ₂ on {(lead > 0).sum()}, equal on {(lead == 0).sum()} and λ₁ < λ₂ on {(lead < 0).sum()} of "
        f"{counted(len(lead), 'task')}."
    )
    return Evidence(bool((lead > 0).mean() > 0.5), text, len(lead) == len(chosen))


def _training(paper: Paper, title: str, experiment: str) -> Evidence:
    errors = paper.wide(experiment, "train_error")["wgmm"]
    plain = paper.wide(experiment, "train_error_no_memory")["wgmm"].dropna()
    if not errors.count():
        return Evidence.missing(title)
    text = (
        f"{title}: zero on {(errors == 0).sum()} of {counted(errors.count(), 'task')}. Without the look-up of training "
        f"rows (equation 3) it is zero on {(plain == 0).sum()}, and at most {plain.max():.1f}%."
    )
    return Evidence(bool(errors.max() == 0), text, bool(errors.notna().all()))


def _memorisation(paper: Paper) -> Answer:
    gains = memorisation(paper)
    parts = []
    for experiment, title in KERNELS.items():
        own = gains[gains["experiment"] == experiment]
        if own.empty:
            parts.append(Evidence.missing(title, "no task with duplicates was run"))
            continue
        most = listed(f"{task_label(row.task)} ({row.gain:+z.2f})" for row in own[own["gain"] > 0].head(3).itertuples())
        text = f"{title}: {own['gain'].mean():+z.2f} points of G-mean on average over {counted(len(own), 'task')}"
        complete = bool(paper.wide(experiment)["wgmm"].notna().all())
        parts.append(Evidence(None, f"{text}, most on {most}." if most else f"{text}.", complete))
    return answer(
        paper,
        "memorisation",
        "What is memorisation worth on tasks with duplicate rows?",
        "",
        parts,
        OPEN if gains.empty else MEASURED,
    )


def memorisation(paper: Paper) -> pd.DataFrame:
    """WGMM's G-mean with and without memorisation on the tasks that have duplicate rows."""
    duplicates = counted_tasks("wgmm")["duplicates"]
    rows = [
        (r.dataset, r.experiment, duplicates[r.dataset], r.score()[0], r.score("g_mean_no_memory")[0])
        for r in paper.select("wgmm_linear", "wgmm_rbf", method="wgmm")
        if duplicates[r.dataset] and "g_mean_no_memory" in r.repeat_scores
    ]
    frame = pd.DataFrame(rows, columns=["task", "experiment", "duplicates", "memorised", "plain"])
    return frame.assign(gain=frame["memorised"] - frame["plain"]).sort_values("gain", ascending=False, kind="stable")


def memorisation_table(paper: Paper) -> Table:
    rows = [
        [
            Cell(task_label(row.task)),
            Cell("linear" if row.experiment == "wgmm_linear" else "RBF"),
            Cell(row.duplicates, format=".0f"),
            Cell(row.memorised),
            Cell(row.plain),
            Cell(row.gain, format="+.2f"),
        ]
        for row in memorisation(paper).itertuples()
    ]
    caption = "WGMM's G-mean (%) with and without memorisation, at the same parameters, on tasks with duplicate rows."
    header = ["Dataset", "Kernel", "Duplicates", "With", "Without", "Gain"]
    return Table("wgmm_memorisation", caption, header, rows, 2, paper.notes("wgmm_linear", "wgmm_rbf"))
