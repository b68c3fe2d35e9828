"""The labels of differing cells, the other readings and the test of robustness, on results that were made up to fit."""

from dataclasses import replace

import numpy as np
import pytest
from report_data import METRICS, as_published, gap, record, results

from imbsvm import conf, datasets
from imbsvm.cli.config import compose_jobs
from imbsvm.comparison.diagnosis import diagnostic_jobs
from imbsvm.comparison.entrants import entrants
from imbsvm.grid import Grid
from imbsvm.reports import published, readings
from imbsvm.reports.claims import questions
from imbsvm.reports.contents import Contents
from imbsvm.reports.diagnosis import diagnose
from imbsvm.reports.paper import shipped_papers
from imbsvm.reports.render.blocks import Table
from imbsvm.reports.sections import robustness
from imbsvm.reports.study import Study

PRINTED = published.wide("rifsvm")


def table3(shifts, extra=(), **changes):
    """RIFSVM's Table 3 as published, but for some G-means. No grid has a worst cell unless `changes` give it one."""
    records = []
    for r in as_published(**{"grid_scores": np.full((1, 4), np.nan)} | changes):
        if r.experiment == "rifsvm":
            moved = r.repeat_scores["g_mean"] + shifts.get((r.dataset, r.method), 0)
            records.append(replace(r, repeat_scores=r.repeat_scores | {"g_mean": moved}))
    return shipped_papers([*records, *extra])[0]


def labels_of(paper):
    found = diagnose(paper)
    return {
        (cell.dataset, cell.method): found.labels(cell.Index)
        for cell in paper.verdicts.loc[found.fits.index].itertuples()
    }


def reading(task, method, score):
    info = {"reading_of": method, "reading": {"guess": 2}}
    return record("rifsvm_diagnosis", task, f"{method}[guess=2]", score, info=info)


def test_a_cell_that_nothing_fits_is_unexplained_and_a_match_has_no_label():
    assert diagnose(table3({})) is None
    paper = table3({("uci/liver", "ifsvm"): 10, ("uci/wine", "ifsvm"): -10})
    assert labels_of(paper) == {("uci/liver", "ifsvm"): ["unexplained"], ("uci/wine", "ifsvm"): ["task in doubt"]}
    assert diagnose(paper).sentence().startswith("We have a compatible explanation for 1 of the 2 differing scores")


@pytest.mark.parametrize(
    ("grid", "label"),
    [([71, 75, 90], "below our grid"), ([70, 75, 90], "unexplained"), ([71, np.nan, 90], "unexplained")],
)
def test_only_a_whole_grid_has_a_worst_cell(grid, label):  # the published score is 67.82
    paper = table3({("uci/liver", "ifsvm"): 10}, grid_scores=np.array([grid]))
    assert labels_of(paper) == {("uci/liver", "ifsvm"): [label]}


@pytest.mark.parametrize(("shift", "label"), [(-9.9, "single split"), (10.1, "unexplained")])
def test_a_single_split_reaches_two_deviations_of_the_folds(shift, label):
    folds = dict.fromkeys(METRICS, np.array([[70.0, 75.0, 80.0]]))
    assert labels_of(table3({("uci/liver", "ifsvm"): shift}, fold_scores=folds)) == {("uci/liver", "ifsvm"): [label]}


def test_a_published_deviation_rules_out_a_single_split():
    wide = {"fold_scores": dict.fromkeys(METRICS, np.array([[0.0, 100.0]])), "grid_scores": np.zeros((1, 4))}
    records = as_published(lambda *job: 20.0 * (job == ("wgmm_linear", "keel/glass1", "lr")), **wide)
    assert labels_of(shipped_papers(records)[1]) == {("keel/glass1", "lr"): ["unexplained"]}


def test_other_jobs_explain_only_their_own_task_and_method():
    shifts = {(task, method): 15 for task in ("uci/liver", "uci/haberman") for method in ("acfsvm", "ifsvm")}
    extra = [
        reading("uci/liver", "acfsvm", PRINTED.at["uci/liver", "acfsvm"] + 2),
        reading("uci/haberman", "acfsvm", PRINTED.at["uci/haberman", "acfsvm"] + 4),
        record("rifsvm_diagnosis", "uci/liver", "svm", PRINTED.at["uci/liver", "ifsvm"]),
    ]
    assert labels_of(table3(shifts, extra)) == {
        ("uci/liver", "acfsvm"): ["our reconstruction"],
        ("uci/liver", "ifsvm"): ["unweighted SVM"],
        ("uci/haberman", "acfsvm"): ["unexplained"],
        ("uci/haberman", "ifsvm"): ["unexplained"],
    }


def test_shuffling_gives_the_odds_that_can_be_counted_by_hand():
    """One task's gaps land on each of the 20 tasks equally often, and 2 of those are in doubt."""
    [count] = diagnose(table3({("uci/wine", method): -10 for method in ("ifsvm", "gfsvm")})).counts
    assert (count.name, count.cells, count.share) == ("task in doubt", 2, 1.0)
    assert count.p == pytest.approx(2 / 20, abs=0.025)  # and not its square: the gaps move together


def test_a_claim_that_rests_on_a_reading_says_so():
    def answers(score):
        paper = table3({}, [reading(task, "fsvm_bd", score(task)) for task in PRINTED.index])
        return paper, {a.id.rpartition("-")[2]: readings.with_readings(paper, a).evidence[-1] for a in questions(paper)}

    paper, found = answers(lambda task: 101.0)
    assert "“yes” under 1 and “no” under 1 of the 2 combinations" in found["first"]
    assert "no bearing" in found["scores"]
    assert "the answer changes for first place and a significant lead" in readings.sentence(paper)
    assert "takes place 1 under 1 of the 2 combinations, and at worst place 2" in next(readings.standings(paper))
    assert "the same under all 2 combinations" in answers(lambda task: 1.0)[1]["first"]


def test_readings_on_other_folds_are_not_used():
    assert readings.combinations(table3({}, [reading(task, "fsvm_bd", 1.0) for task in PRINTED.index], seed=1)) == []


def test_too_few_tasks_are_not_shuffled():
    entries = [e for e in table3({("uci/wine", "ifsvm"): -10}).entries if e.dataset in ("uci/wine", "uci/liver")]
    assert "chance" not in diagnose(shipped_papers(entries)[0]).sentence().lower()


def test_an_unfinished_reading_is_not_used():
    extra = [reading(task, "fsvm_bd", 101.0) for task in PRINTED.index]
    assert readings.combinations(table3({}, [*extra[1:], gap(extra[0], "missing", "")])) == []


@pytest.mark.parametrize("focus", [None, "rifsvm"])
def test_the_report_shows_the_labels_and_makes_no_study_of_the_further_jobs(focus):
    paper = table3({("uci/liver", "ifsvm"): 10}, [reading(task, "fsvm_bd", 1.0) for task in PRINTED.index])
    contents = Contents(results(paper.entries), focus)
    tables = {block.name: block for block in contents.report().blocks() if isinstance(block, Table)}
    assert [study.experiment for study in contents.studies] == ["rifsvm"] * bool(focus)
    assert [row[-1].text for row in tables["rifsvm_table3_verdicts"].rows if row[-1].text] == ["unexplained"]
    assert [row[0].text for row in tables["rifsvm_readings"].rows] == ["as shipped", "guess = 2"]


def test_the_further_jobs_differ_from_the_papers_in_one_thing_each():
    jobs = [job for job in compose_jobs(["experiment=rifsvm"]) if job.task.name == "uci/wine"]
    cells = {job.method.name: len(Grid.of(job.method.grid)) for job in (*jobs, *diagnostic_jobs(jobs))}
    assert {name: count for name, count in cells.items() if "[" in name or name in ("svm", "fsvm_bd")} == {
        "fsvm_bd": 242,
        "fsvm_bd[noise_test=True]": 121,
        "fsvm_bd[noise_test=False]": 121,
        "acfsvm[class_ratio=False]": cells["acfsvm"],
        "eftwsvm[entropy_weights=rising]": 121,
        "svm": 121,
    }
    [linear] = diagnostic_jobs(compose_jobs(["experiment=wgmm_linear", "dataset=keel/glass1"]))
    assert (linear.method.estimator.kernel, list(linear.method.grid)) == ("linear", ["C"])


def test_the_leaderboard_has_every_method_with_at_most_48_cells():
    data = datasets.load("keel/glass1")
    cells = {entrant.name: len(Grid.of(entrant.method(data, False).grid)) for entrant in entrants("all")}
    assert cells.keys() == conf.methods().keys()
    assert max(cells.values()) <= 48


def test_robustness_is_the_loss_and_not_the_score():
    start, slope = {"rifsvm": 70, "wgmm": 95, "weighted_svm": 90}, {"rifsvm": 10, "wgmm": 80, "weighted_svm": 40}
    records = [
        record(
            "noise",
            f"task{n}",
            method,
            start[method] - n - slope[method] * rate,
            label_noise=rate,
            swept={"label_noise": rate},
        )
        for n in range(8)
        for method in start
        for rate in (0.0, 0.1, 0.2)
    ]
    rifsvm, wgmm = robustness.sentences(Study(records))
    assert rifsvm.startswith("RIFSVM is significantly more robust at 10% and 20%")
    assert "changes by -1.0 points at 10% (control -4.0, p = 0.016)" in rifsvm  # 2 / 2^8, doubled by Holm
    assert wgmm.startswith("WGMM is significantly less robust")
    assert "It ends at 64.5, and the control at 78.5." in rifsvm
    assert "too few tasks" in robustness.sentences(Study(records[:27]))[0]
