"""The runner's numbers against the same procedure written out with scikit-learn."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score
from sklearn import metrics
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, ParameterGrid, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC
from sklearn.tree import ExtraTreeClassifier

from imbsvm import RIFSVM, WGMM, datasets
from imbsvm.cli.config import compose_jobs
from imbsvm.experiments import Job, Method, Protocol, Task, results, run
from imbsvm.experiments.running.plans import plan_all
from imbsvm.experiments.running.progress import Forecast
from imbsvm.experiments.running.selection import select
from imbsvm.experiments.running.units import Answer, Problem
from imbsvm.experiments.splits import Split, Splitter
from imbsvm.grid import Grid
from imbsvm.metrics import METRICS, Counts

SCORERS = {
    "g_mean": lambda y, p: geometric_mean_score(y, p),
    "f_measure": metrics.f1_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "sensitivity": metrics.recall_score,
    "specificity": lambda y, p: metrics.recall_score(y, p, pos_label=0),
}
SVM = Method("svm", SVC(class_weight="balanced", tol=1e-9), {"C": [0.1, 10], "gamma": [0.1, 1, 30]})


def shipped(name):
    data = datasets.load(name)
    return Task(name, data.X, data.y)


def record_of(job, out):
    done = run([job], out, workers=0)
    assert not done.failed, done.failed[0].reason
    return results.load(out).records[0]


def best_by_scikit_learn(model, task, splits, pooled):
    grid = {f"svm__{name}": values for name, values in SVM.grid.items()}
    if pooled:
        cells = [clone(model).set_params(**cell) for cell in ParameterGrid(grid)]
        scores = [geometric_mean_score(task.y, cross_val_predict(cell, task.X, task.y, cv=splits)) for cell in cells]
    else:
        search = GridSearchCV(model, grid, cv=splits, scoring=metrics.make_scorer(geometric_mean_score), refit=False)
        scores = search.fit(task.X, task.y).cv_results_["mean_test_score"]
    return ParameterGrid(grid)[int(np.argmax(scores))], 100 * np.array(scores)


@pytest.mark.parametrize(
    "protocol",
    [
        Protocol(nested=False, repeats=2, folds=3),
        Protocol(nested=False, repeats=2, folds=4, selection_folds=4, pooled=True),
        Protocol(folds=3, selection_folds=3),
        Protocol(repeats=2, selection_folds=3, test_size=0.2),
    ],
    ids=["whole task", "pooled", "nested", "holdout"],
)
def test_protocol_equals_a_plain_loop(protocol, tmp_path):
    task = shipped("uci/haberman")
    record = record_of(Job("e", task, SVM, protocol, MinMaxScaler(), seed=3), tmp_path)
    model = Pipeline([("scale", MinMaxScaler()), ("svm", SVM.estimator)])
    splitter = Splitter(task.with_copies_grouped, protocol, 3)
    for number, (train, test) in enumerate(splitter.scored):
        if protocol.nested or number == 0:
            rows = train if protocol.nested else np.arange(len(task.y))
            inner = splitter.selections[number]
            assert sorted(np.concatenate([split.test for split in inner])) == sorted(rows)
            best, scores = best_by_scikit_learn(model, task, inner, protocol.pooled)
            np.testing.assert_allclose(record.grid_frame(number)["g_mean"], scores)
            assert {f"svm__{name}": value for name, value in record.chosen[number].items()} == best
        fitted = clone(model).set_params(**best).fit(task.X[train], task.y[train])
        repeat, fold = divmod(number, protocol.splits_per_repeat)
        np.testing.assert_array_equal(np.flatnonzero(record.fold[repeat] == fold), test)
        np.testing.assert_allclose(record.decision[repeat, test], fitted.decision_function(task.X[test]), atol=1e-4)

    table = pd.read_csv(tmp_path / "scores.csv").set_index("metric")
    for metric, scorer in (SCORERS | {"roc_auc": metrics.roc_auc_score}).items():
        said = record.decision if metric == "roc_auc" else record.decision > 0
        by_repeat = []
        for folds, row in zip(record.fold, said, strict=True):
            parts = [folds >= 0] if protocol.pooled else [folds == k for k in range(folds.max() + 1)]
            by_repeat.append([100 * scorer(task.y[part], row[part]) for part in parts])
        spread = np.mean(by_repeat, axis=1) if protocol.repeats > 1 else by_repeat[0]
        assert table.loc[metric, ["value", "std"]].tolist() == pytest.approx(
            [np.mean(by_repeat), np.std(spread, ddof=1)]
        )


def test_selection_and_every_repetition_have_other_folds():
    splitter = Splitter(shipped("uci/wine"), Protocol(nested=False, repeats=10))
    y, splits = splitter.task.y, splitter.scored + splitter.selections[0]
    assert len({split.test.tobytes() for split in splits}) == 55
    assert {int(y[split.test].sum()) for split in splits} == {9, 10}


def test_groups_stop_a_leak_through_repeated_rows(tmp_path):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(80), 4)
    task = Task("t", rng.normal(size=(80, 3))[groups] + rng.normal(0, 0.01, (320, 3)), (np.arange(80) % 3 == 0)[groups])
    method = Method("knn", KNeighborsClassifier(), {"n_neighbors": [1, 3]})
    assert record_of(Job("e", task, method), tmp_path).score()[0] > 95
    grouped = record_of(Job("e", replace(task, groups=groups.astype(str)), method), tmp_path)
    assert max(grouped.score()[0], np.nanmax(grouped.grid_scores)) < 70
    assert all(len(set(grouped.fold[0, groups == group])) == 1 for group in range(80))


@pytest.mark.parametrize("seed", range(5))
def test_grouped_folds_are_stratified_and_differ_between_repetitions(seed):
    rng = np.random.default_rng(seed)
    groups, y = rng.integers(0, 300, 600), (rng.random(600) < 0.1).astype(int)
    splits = Splitter(Task("t", y[:, None], y, groups), Protocol(repeats=2), seed).scored
    assert len({split.test.tobytes() for split in splits}) == 10
    for train, test in splits:
        assert not set(groups[train]) & set(groups[test])
        assert len(train) + len(test) == 600
        np.testing.assert_allclose(np.bincount(y[test]), np.bincount(y) / 5, atol=3)


def test_data_frame_reaches_a_pipeline_with_its_column_names(tmp_path):
    X = pd.DataFrame({"colour": ["red", "blue", "blue", "green"] * 20}, index=np.arange(80)[::-1])
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"])), LogisticRegression())
    method = Method("lr", model, {"logisticregression__C": [1e-6, 100]})
    record = record_of(Job("e", Task("t", X, X["colour"] == "red"), method), tmp_path)
    assert record.score() == (100, 0)
    assert record.best_params == {"logisticregression__C": 100}


def test_unseeded_model_is_seeded_by_the_run(tmp_path):
    job = Job("e", shipped("uci/liver"), Method("tree", ExtraTreeClassifier()))
    np.testing.assert_array_equal(record_of(job, tmp_path / "a").decision, record_of(job, tmp_path / "b").decision)


def test_too_few_minority_rows_need_pooling(tmp_path):
    job = Job("e", shipped("keel/glass5"), Method("svm", SVC()), Protocol(folds=10))
    assert "pooled" in run([job], tmp_path, workers=0).failed[0].reason
    assert np.isfinite(record_of(replace(job, protocol=Protocol(folds=10, pooled=True)), tmp_path).score()[0])


def test_memorisation_is_scored_with_and_without(tmp_path):
    data = datasets.load("keel/glass1")
    task = Task("doubled", np.vstack([data.X, data.X[::2]]), np.concatenate([data.y, data.y[::2]]))
    protocol, params = (
        Protocol(nested=False, pooled=True, split_copies=True),
        {"kernel": "linear", "lambda1": 64, "lambda2": 64},
    )
    rescore = {"no_memory": {"memorize": False}}
    on, off = (
        record_of(Job("e", task, Method("wgmm", WGMM(**params, memorize=flag)), protocol, rescore=rescore), tmp_path)
        for flag in (True, False)
    )
    assert on.score("g_mean_no_memory")[0] == pytest.approx(off.score()[0])
    assert on.score()[0] > off.score()[0] + 5
    plain = WGMM(**params, memorize=False).fit(task.X, task.y)
    assert on.score("train_error")[0] == 0
    assert on.score("train_error_no_memory")[0] == pytest.approx(100 - 100 * plain.score(task.X, task.y))


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_pruning_finds_the_first_best_cell(seed, pooled):
    """Few rows a fold make ties common, and some cells fail on a late fold."""
    rng = np.random.default_rng(seed)
    folds, y = int(rng.integers(2, 11)), np.tile([1, 1, 0, 0, 0], 10)
    splits = [Split(np.arange(45), np.arange(5 * fold, 5 * fold + 5)) for fold in range(folds)]
    mistakes = rng.binomial([2, 3], rng.uniform(0.1, 0.7, (600, 1, 1)), (600, folds, 2))
    fails = rng.random((600, folds)) < 0.02
    monotone = [metric for metric in METRICS.values() if metric.monotone]
    metric = monotone[seed % len(monotone)]

    def score(mistakes, folds=1):
        fn, fp = np.moveaxis(mistakes, -1, 0)
        return metric.of_counts(Counts(2 * folds - fn, fn, fp, 3 * folds - fp))

    truth = score(mistakes.sum(axis=1), folds) if pooled else score(mistakes).mean(axis=1)
    truth[fails.any(axis=1)] = -1

    def answer(fit):
        at = fit.cells.codes[:, 0], fit.splits[0].test[0] // 5
        return Answer(mistakes[at], score(mistakes[at]), None, fails[at], None, None, 0.0, "")

    steps = select(
        Problem(y[:, None], y, SVC(), None, metric.name), Grid.of({"C": range(600)}), splits, pooled, prune=True
    )
    answers, asked = None, 0
    with pytest.raises(StopIteration) as stop:
        while True:
            wave = steps.send(answers)
            answers, asked = [answer(fit) for fit in wave], asked + sum(len(fit.cells) for fit in wave)
    chosen = stop.value.value
    assert chosen.best == np.flatnonzero(truth > truth.max() - 1e-9)[0]
    scored = ~np.isnan(chosen.scores)
    np.testing.assert_allclose(chosen.scores[scored], truth[scored], atol=1e-11)
    assert asked < 600 * folds


@pytest.mark.parametrize("name", ["keel/ecoli3", "keel/glass1"])
def test_pruning_keeps_the_winner_of_a_real_grid(name, tmp_path):
    grid = {f"lambda{i}": [2.0**e for e in range(-4, 5, 2)] for i in (1, 2, 3, 4)}
    protocol = Protocol(nested=False, selection_folds=10, pooled=True)
    job = Job("e", shipped(name), Method("wgmm", WGMM(kernel="linear"), grid), protocol)
    pruned, whole = record_of(job, tmp_path), record_of(replace(job, prune=False), tmp_path)
    assert pruned.chosen == whole.chosen
    assert pruned.fits < 0.9 * whole.fits
    assert not np.isnan(whole.grid_scores).any()


class Picky(ClassifierMixin, BaseEstimator):
    def __init__(self, cut=0.0):
        self.cut = cut

    def fit(self, X, y):
        if self.cut < 0:
            raise ArithmeticError("negative cut")
        return self

    def decision_function(self, X):
        return X[:, 0] - self.cut

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


def test_failed_cells_and_jobs_stay_visible(tmp_path):
    y = np.arange(60) % 3 == 0
    task = Task("=t", y[:, None] * 1.0, y)
    grids = {"some": [-1, 2, 0.5, 0.6], "all": [-1, -2], "only": [-1]}
    done = run(
        [Job("e", task, Method(name, Picky(), {"cut": cuts})) for name, cuts in grids.items()], tmp_path, workers=0
    )
    (record,) = done.records
    assert (record.best_params, record.failed_fits) == ({"cut": 0.5}, 25)
    assert record.grid_frame()["failed"].tolist() == [True, False, False, False]
    assert [(gap.method, gap.status) for gap in done.results.gaps] == [("all", "failed"), ("only", "failed")]
    assert all(
        "ArithmeticError: negative cut" in text for text in (record.first_error, *(f.reason for f in done.failed))
    )
    table = pd.read_csv(tmp_path / "scores.csv")
    assert table[table["value"].isna()][["method", "status"]].values.tolist() == [["all", "failed"], ["only", "failed"]]
    assert set(table["dataset"]) == {"'=t"}


def test_unconverged_fits_are_counted(tmp_path):
    method = Method("rifsvm", RIFSVM(max_iter=1), {"C": [10.0, 100.0]})
    record = record_of(Job("e", shipped("uci/liver"), method, Protocol(nested=False), MinMaxScaler()), tmp_path)
    assert (record.fits, record.unconverged, record.unconverged_evaluation) == (15, 15, 5)


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize(
    ("metric", "scorer", "method"),
    [
        ("mcc", metrics.matthews_corrcoef, "predict"),
        ("f_measure", metrics.f1_score, "predict"),
        ("average_precision", metrics.average_precision_score, "decision_function"),
    ],
)
def test_any_metric_can_choose_the_cell(tmp_path, metric, scorer, method, pooled):
    task, protocol = shipped("uci/ecoli"), Protocol(nested=False, pooled=pooled, metric=metric)
    record = record_of(Job("e", task, SVM, protocol), tmp_path)
    (splits,) = Splitter(task, protocol).selections
    parts = [np.arange(len(task.y))] if pooled else [test for _, test in splits]
    expected = []
    for cell in ParameterGrid(SVM.grid):
        said = cross_val_predict(clone(SVM.estimator).set_params(**cell), task.X, task.y, cv=splits, method=method)
        expected.append(100 * np.mean([scorer(task.y[part], said[part]) for part in parts]))
    np.testing.assert_allclose(record.grid_frame()[metric], expected, atol=0.1)
    assert record.best_params == ParameterGrid(SVM.grid)[int(np.argmax(expected))]


def test_the_forecast_takes_the_machines_speed_from_the_methods_that_have_run():
    first, second = plans = [
        replace(plan, seconds=1000.0)
        for plan in plan_all(compose_jobs(["dataset=uci/wine", "experiment.methods=[rifsvm,ifsvm]"]))
    ]
    forecast = Forecast(plans)
    forecast.unit_done(first, 1000, measured=3000)
    forecast.job_ended(first)
    assert forecast.share() == pytest.approx(0.5, abs=0.01)
    forecast.unit_done(second, 500, measured=100)  # this method is quicker than its estimate
    assert forecast.share() > 0.9
