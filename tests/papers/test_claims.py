from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from report_data import as_published, gap, record

from imbsvm.papers.rifsvm import findings
from imbsvm.papers.tasks import slips
from imbsvm.reports import published
from imbsvm.reports.claims import questions, verdict
from imbsvm.reports.paper import shipped_papers
from imbsvm.reports.verdicts import judge, tally


def paper_of(records, name):
    return next(paper for paper in shipped_papers(records) if paper.name == name)


def answers(records, name):
    paper = paper_of(records, name)
    return {claim.id.rpartition("-")[2]: claim for claim in questions(paper)}


@pytest.mark.parametrize(
    ("cell", "value", "std", "word"),
    [
        (("rifsvm", "uci/liver", "rifsvm"), 72.48, np.nan, "match"),  # published: 69.48
        (("rifsvm", "uci/liver", "rifsvm"), 72.49, 1.0, "higher"),
        (("rifsvm", "uci/liver", "rifsvm"), 66.47, 0.0, "lower"),
        (("rifsvm", "uci/liver", "rifsvm"), 65.5, 2.0, "match"),
        (("wgmm_linear", "keel/glass1", "smote_svm"), 52.5, 2.7, "match"),  # 43.36 ± 3.70: within 9.16
        (("wgmm_linear", "keel/glass1", "smote_svm"), 52.6, 2.7, "higher"),
        (("wgmm_linear", "keel/glass5", "gmm"), np.nan, np.nan, "missing"),  # 0.00: no result is not a zero
    ],
)
def test_the_verdict_rule(cell, value, std, word):
    cells = judge(
        published.scores(), pd.DataFrame([(*cell, "g_mean", value, std)], columns=[*published.KEYS, "value", "std"])
    )
    assert cells.set_index(published.KEYS).at[(*cell, "g_mean"), "verdict"] == word
    assert len(cells) == 2 * 2 * 5 + 20 * 8 * 3 + 31 * 6 + 17 * 5


def test_the_published_numbers_confirm_what_they_can():
    assert tally(pd.concat(paper.verdicts for paper in shipped_papers(as_published()))) == {
        "match": 771,
        "higher": 0,
        "lower": 0,
        "missing": 0,
    }
    rifsvm, wgmm = answers(as_published(), "rifsvm"), answers(as_published(), "wgmm")
    assert {claim.answer for claim in rifsvm.values()} == {"yes"}
    assert {key: claim.answer for key, claim in wgmm.items() if claim.answer != "yes"} == {
        "first": "partly",  # second in its own RBF table
        "significant": "partly",
        "memorisation": "measured",
    }
    assert "first place goes to FSVM-CIL (1.82)" in wgmm["first"].evidence[1]
    assert "+1.50 points of G-mean on average over 18 tasks" in wgmm["memorisation"].evidence[0]
    assert not any(claim.provisional for claim in (*rifsvm.values(), *wgmm.values()))


def test_a_paper_is_not_judged_by_a_test_that_it_does_not_make():
    rifsvm, wgmm = (" ".join(verdict(paper_of(as_published(), name))) for name in ("rifsvm", "wgmm"))
    assert "a significant lead" in rifsvm
    assert "a significant lead" not in wgmm


@pytest.mark.parametrize("paper", ["rifsvm", "wgmm"])
def test_a_method_that_falls_behind_confirms_nothing(paper):
    found = answers(as_published(lambda experiment, task, method: -30.0 * (method == paper)), paper)
    assert [found[key].answer for key in ("scores", "first", "significant", "control")] == ["no"] * 4


def test_a_lead_over_fewer_methods_than_published_is_significant_in_part():
    printed = published.wide("wgmm_linear")

    def close_second(experiment, task, method):
        is_rival = (experiment, method) == ("wgmm_linear", "fsvm_cil")
        return printed.at[task, "wgmm"] - printed.at[task, method] - 0.01 if is_rival else 0.0

    claim = answers([r for r in as_published(close_second) if r.experiment == "wgmm_linear"], "wgmm")["significant"]
    assert claim.answer == "partly"
    assert "ahead of 4 of 5 methods" in claim.evidence[0]


def test_the_other_claims_can_fail():
    def spoil(r):
        if "k_scale" in r.swept:
            return record(r.experiment, r.dataset, r.method, 80 + r.swept["k_scale"], swept=r.swept)
        if r.method == "wgmm":
            return replace(r, chosen_cells=np.array([1]), repeat_scores=r.repeat_scores | {"train_error": np.ones(2)})
        return r

    records = [spoil(r) for r in as_published()]
    found = answers(records, "rifsvm") | answers(records, "wgmm")
    assert [found[key].answer for key in ("k", "lambdas", "training")] == ["no"] * 3
    assert "highest at k = 3 √N" in found["k"].evidence[0]


def test_a_partial_or_quick_run_answers_provisionally_or_not_at_all():
    partial = answers([r for r in as_published() if r.experiment == "rifsvm" and r.method != "gfsvm"], "rifsvm")
    assert (partial["first"].answer, partial["first"].provisional) == ("yes", True)
    assert (partial["control"].provisional, partial["k"].answer) == (False, "open")
    assert all(claim.provisional for claim in answers(as_published(quick=True), "wgmm").values())
    assert {claim.answer for claim in answers([gap(r, "missing", "") for r in as_published()], "wgmm").values()} == {
        "open"
    }


def test_the_verdict_on_a_paper_follows_from_its_claims():
    behind = as_published(lambda experiment, task, method: -30.0 * (method == "rifsvm"))
    cases = (as_published(), behind, [r for r in behind if r.experiment == "rifsvm"], behind[:30])
    assert [verdict(paper_of(records, "rifsvm"))[0] for records in cases] == [
        "The RIFSVM paper reproduces.",
        "The RIFSVM paper reproduces in part.",  # k is still best where it was
        "The RIFSVM paper does not reproduce, on the results so far.",
        "There are too few results to tell whether the RIFSVM paper reproduces.",
    ]


def test_only_a_papers_own_setup_gets_a_verdict():
    cell = ("rifsvm", "uci/liver", "rifsvm", 69.0)
    changed = [record(*cell, info={"overrides": ["grid.C=[1]"]}), record(*cell, swept={"k_scale": 2})]
    control = record("rifsvm", "uci/liver", "weighted_svm", 69.0)
    assert shipped_papers([*changed, control]) == []
    seeds = [record(*cell, seed=seed, swept={"seed": seed}) for seed in (2, 1)]
    assert [r.seed for r in paper_of(seeds, "rifsvm").records] == [1]


def test_what_the_published_tables_show_by_themselves():
    assert findings.auc_below_g_mean() == [
        ("uci/block", "rflstsvm"),
        ("uci/glass", "fsvm_wd"),
        ("uci/seed", "eftwsvm"),
        ("uci/seed", "fsvm_wd"),
        ("uci/yeast", "gfsvm"),
    ]
    single = findings.single_split_cells()
    assert ("uci/wine", "ifsvm") in single  # 7 of 9 and 26 of 26
    assert ("uci/balance", "rifsvm") not in single  # 100 can be a mean too
    text = " ".join(findings.findings())
    assert "1.55 and 7.99 for “AUC”, where 1.85 and 6.04 are printed" in text
    assert "give a G-mean of 92.54" in text
    assert "RIFSVM on yeast1 and IFSVM on yeast2" in text
    wrong = {paper: [task for task, row in slips(paper).iterrows() if row.any()] for paper in ("rifsvm", "wgmm")}
    assert wrong == {"rifsvm": ["uci/glass", "uci/block1"], "wgmm": ["keel/vehicle2", "keel/abalone9-18"]}


def test_label_noise_leaves_the_verdict_to_the_clean_run():
    cell = ("rifsvm", "uci/liver", "rifsvm", 69.0)
    records = [record(*cell, label_noise=noise, swept={"label_noise": noise}) for noise in (0, 0.1)]
    assert paper_of(records, "rifsvm").records == records[:1]
