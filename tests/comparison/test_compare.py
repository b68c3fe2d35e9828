"""Comparisons are fair, say what they can and cannot show, and survive what users hand them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import average_precision_score, recall_score
from sklearn.model_selection import ParameterGrid
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from typer.testing import CliRunner

import imbsvm
from imbsvm import conf
from imbsvm.cli import app
from imbsvm.comparison import QuantileBins, jobs
from imbsvm.comparison.entrants import entrants
from imbsvm.datasets import load
from imbsvm.experiments import results
from imbsvm.reports.charts import mean_curves
from imbsvm.reports.sections.selection_bias import SelectionBias

NEAREST = {"nearest": KNeighborsClassifier(1)}
OWN = """
from sklearn.naive_bayes import GaussianNB

class Counted(GaussianNB):
    def fit(self, X, y):
        with open("fits.log", "a") as log:
            log.write("x")
        return super().fit(X, y)

class Broken(GaussianNB):
    def fit(self, X, y):
        raise RuntimeError("<b>no luck</b>")
"""


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def compare(*arguments, **options):
    return imbsvm.compare(*arguments, **{"workers": 0, "repeats": 1} | options)


def command(*arguments):
    return CliRunner().invoke(app, [*arguments, "--workers", "0"], catch_exceptions=False)


def problem(rows=120, positives=30, shift=0.0, seed=0):
    y = (np.arange(rows) < positives).astype(int)
    return np.random.default_rng(seed).normal(size=(rows, 4)) + shift * y[:, None], y


def mixed_frame():
    X, y = problem(shift=1.5)
    X[::7, 1] = np.nan
    frame = pd.DataFrame(X, columns=list("abcd")).assign(kind=np.resize(["u", "v", None, "w"], len(y)))
    frame.loc[3, "kind"] = "seen once"
    return frame.assign(label=np.where(y, "$rare$ <i>", "usual"))


def test_every_default_method_scores_at_chance_on_noise_sorted_by_class():
    X, y = problem(500, 125)
    found = compare(pd.DataFrame(X, columns=list("abcd")).reset_index(), y)
    scores = found.scores.pivot(index="method", columns="metric", values="value")
    assert set(scores.index) == set(conf.root()["compare"]["methods"])
    assert (abs(scores[["roc_auc", "balanced_accuracy"]] - 50) < 9).all(axis=None)  # three standard errors
    assert "not distinguishable from the others. No method's ROC AUC is significantly above chance" in str(found)


def test_copies_of_rows_do_not_leak():
    X, y = (np.repeat(part, 3, axis=0) for part in problem())
    methods = NEAREST | {"wgmm": "wgmm"}
    assert compare(X, y, methods=methods).table["roc_auc"].max() < 68
    assert compare(X, y, methods=methods, split_duplicates=True).table["roc_auc"].min() > 90


def test_rows_that_coincide_by_chance_are_split():
    X = np.random.default_rng(0).integers(0, 2, (200, 2))
    assert compare(X, X[:, 0] & X[:, 1], methods=NEAREST).table["g_mean"].item() == 100


def test_groups_stay_in_one_fold():
    X, y = (np.repeat(part, 3, axis=0) for part in problem())
    X += np.random.default_rng(1).normal(0, 0.01, X.shape)
    groups = np.arange(len(y)) // 3
    grouped = compare(X, y, methods=NEAREST, groups=groups)
    assert (np.ptp(grouped.records[0].fold[0].reshape(-1, 3), axis=1) == 0).all()
    assert grouped.table["roc_auc"].item() < 68 < 90 < compare(X, y, methods=NEAREST).table["roc_auc"].item()


def test_folds_that_cannot_differ_are_not_counted_twice():
    found = compare(*problem(), methods=NEAREST, groups=np.arange(120) % 5, repeats=3)
    assert found.records[0].fold_scores["g_mean"].shape == (1, 5)


def test_scores_are_those_of_a_plain_loop_that_prepares_inside_the_training_part():
    X, y = problem(shift=1)
    X[::5, 0], X[0, 1] = np.nan, 50
    record = compare(X, y, methods=[LogisticRegression(C=0.1, class_weight="balanced")]).records[0]
    g_means = []
    for fold in range(5):
        test = record.fold[0] == fold
        filled = np.where(np.isnan(X), np.nanmedian(X[~test], axis=0), X)
        filled = np.c_[np.isnan(X[:, 0]), StandardScaler().fit(filled[~test]).transform(filled)]
        model = LogisticRegression(C=0.1, class_weight="balanced")
        model.fit(filled[~test], y[~test])
        np.testing.assert_allclose(record.decision[0, test], model.decision_function(filled[test]), atol=1e-8)
        g_means.append(np.sqrt(recall_score(y[test], model.predict(filled[test]), average=None).prod()))
    assert record.score()[0] == pytest.approx(100 * np.mean(g_means))
    sensitivity, precision = mean_curves(record)
    folds = [record.fold[0] == fold for fold in range(5)]
    assert 100 * sensitivity.mean() == pytest.approx(record.score("roc_auc")[0], abs=0.5)
    average = np.mean([average_precision_score(y[test], record.decision[0, test]) for test in folds])
    assert precision.mean() == pytest.approx(average, abs=0.01)


def test_a_clear_lead_is_called_significant():
    found = compare(*problem(shift=2), methods={"logistic": "logistic", "twin": "logistic", "guess": DummyClassifier()})
    assert found.table["method"].tolist() == ["logistic", "twin", "guess"]
    assert "Logistic regression and twin tie for first" in str(found)
    assert "Logistic regression is significantly better than guess." in str(found)
    assert "above chance" not in str(found)


@pytest.mark.parametrize("method", [*conf.root()["compare"]["methods"], "ifsvm"])
def test_printed_code_fits_the_winner(method):
    mixed_frame().to_csv("it's [ä].csv", index=False, sep=";", decimal=",")
    found = compare("it's [ä].csv", methods=method, folds=2, target="label", drop=["d"])
    exec(found.code(), names := {})
    assert names["data"].feature_names == ("a", "b", "c", "kind")
    assert names["classifier"].get_params().items() >= found.records[0].best_params.items()
    assert names["model"].score(names["data"].X, names["data"].y) > 0.8


def test_printed_code_rebuilds_an_object_and_its_grid():
    X, y = problem(shift=2)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression(C=0.5))
    grid = {"logisticregression__class_weight": [{0: 1, 1: 3}], "logisticregression__tol": np.array([1e-3])}
    exec(compare(X, y, methods=[(pipeline, grid)]).code(), names := {"X": X, "y": y})
    fitted = names["classifier"][-1]
    assert (fitted.C, fitted.class_weight, fitted.tol) == (0.5, {0: 1, 1: 3}, 1e-3)


def test_own_file_second_run_and_crash(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    mixed_frame().to_csv("=a&b.csv", index=False)
    first = command("compare", "=a&b.csv", "--methods", "own.py:Counted", "--out", "out")
    assert (first.exit_code, (tmp_path / "fits.log").read_text()) == (0, "x" * 10)
    assert "120 rows, 5 features (1 nominal)" in first.stderr
    second = command("compare", "=a&b.csv", "--methods", "own.py:Counted,own.py:Broken,rifsvm", "--out", "out")
    assert (second.exit_code, (tmp_path / "fits.log").read_text()) == (1, "x" * 10)
    assert "Broken failed" in second.stdout
    scores = pd.read_csv("out/scores.csv").query("metric == 'g_mean'").set_index("method")
    assert scores["status"].to_dict() == {"Counted": "done", "rifsvm": "done", "Broken": "failed"}
    page = (tmp_path / "out/report/index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;no luck" in page
    assert "$rare$ &lt;i&gt;" in page
    assert "Precision-recall" in (tmp_path / "out/report/figures/curves_1.svg").read_text(encoding="utf-8")
    exec(first.stdout[first.stdout.index("from imbsvm") : first.stdout.index("Scores:")], names := {})
    assert type(names["classifier"]).__name__ == "Counted"


def test_folders_and_equal_file_names(tmp_path):
    for seed, folder in enumerate("ab"):
        (tmp_path / folder).mkdir()
        pd.DataFrame(np.column_stack(problem(shift=2, seed=seed))).to_csv(f"{folder}/data.csv", index=False)
        (tmp_path / folder / "README.txt").write_text("About these data")
    found = compare(["a", "b", "uci/wine"], methods=["logistic", DummyClassifier()])
    assert list(found.leaderboards) == ["a/data.csv", "b/data.csv", "uci/wine"]
    assert found.ranking.mean_ranks == {"logistic": 1, "DummyClassifier": 2}


def test_a_small_minority_gets_fewer_folds_or_a_refusal():
    found = compare(*problem(positives=4, shift=3), methods="rifsvm,wgmm,smote_svm")
    assert [record.protocol.folds for record in found.records] == [4, 4, 4]
    assert "Using 4 folds, not 5" in found.records[0].info["data"]["notes"][0]
    with pytest.raises(ValueError, match=r"too few minority rows.*only 3 rows"):
        compare(*problem(positives=3))


def test_too_large_for_memory_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "memory_for_one_fit", lambda: 2 * 2**30)
    with pytest.raises(ValueError, match=r"too large for eftwsvm\. .* 2.0 GiB .* methods='rifsvm,logistic'$"):
        compare(*problem(14_000, 3000), methods="eftwsvm,rifsvm,logistic", out="out")
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": "rifsvn"}, "Unknown method 'rifsvn'.*rifsvm"),
        ({"methods": "sklearn.svm.Nothing"}, "Cannot import"),
        ({"methods": [Ridge()]}, "not a classifier"),
        ({"methods": [DummyClassifier(), DummyClassifier()]}, "2 methods are called"),
        ({"methods": "rifsvm", "grids": {"rifsvm": {"c": [1]}}}, "no parameter 'c'"),
        ({"methods": "rifsvm", "grids": {"rifsvm": {"C": 1}}}, "must look like"),
        ({"grids": {"": {"C": [1]}}}, "not clear which method"),
        ({"metods": "rifsvm"}, "Unknown option.*metods"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(ValueError, match=message):
        compare(*problem(), **options)


def test_paper_grids_are_an_option():
    (entrant,) = entrants("rifsvm")
    grids = [entrant.method(load("uci/wine"), paper).grid for paper in (False, True)]
    assert [len(ParameterGrid(grid)) for grid in grids] == [12, 121]


def test_bins_keep_few_values_apart_and_many_in_order():
    X = np.c_[np.arange(1000) == 0, np.random.default_rng(0).normal(size=1000)]
    binned = QuantileBins().fit_transform(X)
    np.testing.assert_array_equal(binned[:, 0], X[:, 0])
    assert len(set(binned[:, 1])) == 255
    assert (np.diff(binned[X[:, 1].argsort(), 1]) >= 0).all()


def test_audit_keeps_the_papers_setup_and_reuses_its_results(tmp_path, monkeypatch):
    monkeypatch.setitem(conf.root()["compare"], "methods", ("rifsvm", "weighted_svm", "logistic"))
    assert command("audit", "--datasets", "keel/glass5", "--part", "selection", "--out", "first").exit_code == 0
    done = command("audit", "--datasets", "keel/glass5,uci/wine", "--reuse", "first", "--out", "out")
    assert done.exit_code == 0
    found = results.load("out")
    paper, nested, fixed = (
        found.select(f"wgmm_linear{end}", method="wgmm")[0] for end in ("", "_nested", "_tuned_on_all")
    )
    assert paper.seconds == results.load("first").select("wgmm_linear", method="wgmm")[0].seconds
    assert (nested.grid, nested.protocol.selection_folds, nested.protocol.pooled) == (paper.grid, 10, True)
    assert (len(paper.chosen), len(nested.chosen), fixed.best_params) == (1, 5, paper.best_params)
    np.testing.assert_array_equal(fixed.fold, nested.fold)
    clean, *noisy = found.select("noise", "uci/wine", "rifsvm")
    assert (clean.key, [r.label_noise for r in noisy]) == (
        found.select("compare", "uci/wine", "rifsvm")[0].key,
        [0.1, 0.2],
    )
    gain = fixed.score()[0] - nested.score()[0]
    assert SelectionBias.of(found.records, "wgmm_linear").gain["wgmm"].item() == gain
    page = (tmp_path / "out/report/index.html").read_text(encoding="utf-8")
    for text in (
        f"{gain:+.1f} points for WGMM (4,096 cells",
        "Its mean lead in points",
        "robust to wrong labels",
        "RBF WGMM",
    ):
        assert text in done.stdout
        assert text in page
    with pytest.raises(ValueError, match="another kind of run"):
        compare("uci/wine", out="out")


def test_a_new_twin_machine_gets_the_grid_of_its_kind():
    class Mine(imbsvm.TwinSVM):
        @staticmethod
        def weights(data):
            return np.ones(len(data.X))

    mine, shipped = imbsvm.compare("uci/wine", methods=[Mine(), "twsvm"], repeats=1, workers=0).records
    assert mine.grid == shipped.grid and mine.score("roc_auc") == shipped.score("roc_auc")
