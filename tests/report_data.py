"""Made-up results whose verdicts and answers are known in advance: the published tables, shifted at will."""

import re
import shutil
import subprocess
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest

from imbsvm import conf
from imbsvm.experiments import Protocol
from imbsvm.experiments.results import Entry, Record, Results
from imbsvm.papers.rifsvm.claims import K_TASKS
from imbsvm.reports import published

METRICS = ["g_mean", "f_measure", "balanced_accuracy", "roc_auc", "sensitivity", "specificity"]
PAPER = Protocol("paper", "the paper's protocol", nested=False, repeats=2)
POWERS = [2.0**i for i in range(-8, 7, 2)]


def record(experiment, dataset, method, scores, **changes):
    """A finished job with the given mean per metric, and a standard deviation of 1 (0 for a score of 0)."""
    grid = {"lambda1": POWERS, "lambda2": POWERS} if method == "wgmm" else {"C": [1.0, 10.0], "gamma": [0.5, 8.0]}
    cells = int(np.prod([len(values) for values in grid.values()]))
    scores = scores if isinstance(scores, dict) else dict.fromkeys(METRICS, scores)
    values = {
        "experiment": experiment,
        "dataset": dataset,
        "method": method,
        "label": conf.methods().get(method, {}).get("label", method),
        "reconstructed": method in ("acfsvm", "gfsvm", "eftwsvm", "fsvm_bd", "fsvm_wd"),
        "grid": [grid],
        "protocol": PAPER,
        "quick": False,
        "swept": {},
        "info": {},
        "params": {"k_scale": 1} if method == "rifsvm" else {},
        "note": "",
        "groups": None,
        "training_rows": None,
        "y": np.repeat([0, 1], [8, 2]),
        "fold_scores": {m: np.full((2, 5), v) for m, v in scores.items()},
        "checksum": "c0ffee",
        "key": f"{experiment} {dataset} {method} {changes.get('swept')}",
        "status": "done",
        "reason": "",
        "chosen_cells": np.array([cells - 1 if method != "wgmm" else 8 * 5 + 2]),
        "grid_scores": np.linspace(50, 60, cells)[None],
        "grid_failed": np.zeros((1, cells), bool),
        "repeat_scores": {m: v + bool(v) * np.array([-1, 1]) / 2**0.5 for m, v in scores.items()},
        "fits": 100,
        "first_error": "",
        "versions": {"numpy": "2.0"},
    }
    return Record(**dict.fromkeys((field.name for field in fields(Record)), 0) | values | changes)


def gap(like, status, reason):
    values = {field.name: getattr(like, field.name) for field in fields(Entry)}
    return Entry(**values | {"status": status, "reason": reason})


def as_published(shift=lambda experiment, dataset, method: 0.0, **changes):
    """Every job of both papers. The control is two points below the proposed method, and k = sqrt(N) is best."""
    printed = published.scores().set_index(published.KEYS)["value"].to_dict()
    records = []
    for experiment, table in published.shipped().items():
        tasks, methods = table.listed("dataset") + ["uci/glass-alt"] * (experiment == "rifsvm"), table.listed("method")
        proposed = conf.experiments()[experiment]["proposed"]
        for task in tasks:
            for method in (*methods, "weighted_svm"):
                like = (experiment, task.removesuffix("-alt"), method if method in methods else proposed)
                offset = shift(experiment, task, method) - 2 * (method not in methods)
                scores = {m: printed.get((*like, m), printed[(*like, "g_mean")]) + offset for m in METRICS}
                if method == "wgmm":
                    scores |= {"g_mean_no_memory": scores["g_mean"] - 1.5, "train_error": 0, "train_error_no_memory": 4}
                records.append(record(experiment, task, method, scores, **changes))
    for task in K_TASKS:
        records.append(record("rifsvm_k", task, "weighted_svm", 88.5, **changes))
        for k in (1 / 3, 0.5, 1, 2, 3):
            records.append(record("rifsvm_k", task, "rifsvm", 90 - abs(np.log(k)), swept={"k_scale": k}, **changes))
    return records


def results(records, gaps=()):
    quick = all(entry.quick for entry in (*records, *gaps))
    return Results(Path(), quick, list(records), list(gaps), [{"seconds": 61.0, "machine": "a test machine"}])


def compile_report(report, folder, columns):
    """Set a report's LaTeX file inside an article. Nothing may overflow, and no table may shrink below 7 points."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    shutil.copytree(report, folder / "copy")
    measured = r"\let\fit\resizebox\renewcommand{\resizebox}[3]"
    measured += r"{\sbox0{#3}\typeout{TABLE \the\wd0/\the\linewidth}\fit{#1}{#2}{#3}}"
    start = rf"\documentclass[{columns}]{{article}}\usepackage{{booktabs,graphicx}}{measured}"
    body = r"\newcommand{\imbsvmfolder}{copy/}\begin{document}\input{copy/report}\end{document}"
    (folder / "paper.tex").write_text(start + body)
    for _ in range(2):  # the second run sees the labels
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
        assert done.returncode == 0, done.stdout
    assert (
        re.findall(r"Float too large.*|.*multiply defined|.*undefined.*|Overfull .hbox.*\n.*\n \[\]", done.stdout) == []
    )
    widths = np.array(re.findall(r"TABLE ([\d.]+)pt/([\d.]+)pt", done.stdout), dtype=float)
    assert min(8 * widths[:, 1] / widths[:, 0]) >= 6.9
