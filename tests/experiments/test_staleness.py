"""A change recomputes what it affects and nothing else, and what it replaced is never read again."""

import re
import shutil
from functools import partial

import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import FunctionTransformer

from imbsvm.cli.config import compose_jobs
from imbsvm.experiments import Job, Method, Task, fingerprint, results, run
from imbsvm.experiments.fingerprint import Fingerprint
from imbsvm.experiments.running.plans import plan_all

MINE = "experiment=mine"
FITS_PER_JOB = 5 * (5 * 4 + 1)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("file", "old", "new", "override", "jobs"),
    [
        ("probe.py", "Nearest class mean.", "Other words.", "seed=0", 0),
        ("probe.py", "+ self.shift", "+ 3 * self.shift", "seed=0", 3),
        ("plants.csv", "False", "True", "seed=0", 1),
        ("method/probe.yaml", "-0.2", "0.2", "seed=0", 3),
        ("method/probe.yaml", "Probe\n", "Renamed\n", "seed=0", 0),
        ("probe.py", "", "", "seed=1", 3),
        ("probe.py", "", "", "protocol.pooled=true", 3),
        ("probe.py", "", "", "experiment.scaling=none", 3),
    ],
)
def test_change_recomputes_what_it_affects(lab, file, old, new, override, jobs):
    lab.run(MINE)
    assert lab.fits() == 3 * FITS_PER_JOB
    edit(lab.conf / file, old, new)
    lab.run(MINE, override)
    assert lab.fits() == jobs * FITS_PER_JOB
    lab.run(MINE, override, out=lab.root / "fresh")
    assert lab.scores().equals(lab.scores(lab.root / "fresh"))


def test_edited_code_is_stale_even_without_a_rerun(lab):
    lab.run("-m", "dataset=uci/wine", "method=probe,lr")
    edit(lab.conf / "probe.py", "+ self.shift", "- self.shift")
    found = results.load(lab.out)
    assert set(found.scores["method"]) == {"lr"}
    assert [(gap.method, gap.status) for gap in found.gaps] == [("probe", "stale")]
    assert "probe.py has changed" in found.gaps[0].reason


@pytest.mark.parametrize("file", ["plants.csv", "late_settings.py"])
def test_edit_to_the_data_or_to_a_late_import_is_noticed(lab, file):
    (lab.conf / "late_settings.py").write_text("FLAG = False\n")
    edit(lab.conf / "probe.py", "class Probe", "def unused():\n    import late_settings\n\n\nclass Probe")
    lab.run("dataset=plants", "method=probe")
    edit(lab.conf / file, "False", "True")
    assert f"{file} has changed" in results.load(lab.out).gaps[0].reason


def test_file_that_a_method_imports_counts_as_its_code(lab):
    (lab.conf / "probe_settings.py").write_text("OFFSET = 0\n")
    edit(lab.conf / "probe.py", "import time\n", "import time\nfrom probe_settings import OFFSET\n")
    lab.finish(lab.start("dataset=uci/wine", "method=probe", "backend.workers=1"))
    assert results.load(lab.out).records
    (lab.conf / "probe_settings.py").write_text("OFFSET = 10\n")
    assert "probe_settings.py has changed" in results.load(lab.out).gaps[0].reason


@pytest.mark.parametrize("change", ["seed=1", "protocol.folds=4", "dataset.drop=soil", "experiment.scaling=none"])
def test_methods_that_saw_other_splits_or_data_are_set_aside(lab, change):
    lab.run("dataset=plants", "method=lr")
    lab.run("dataset=plants", "method=probe", change)
    assert set(lab.scores()["method"]) == {"probe"}
    assert [(gap.method, gap.status) for gap in results.load(lab.out).gaps] == [("lr", "stale")]


def test_failed_rerun_does_not_fall_back_on_the_old_result(lab):
    lab.run("dataset=uci/wine", "method=probe")
    assert lab.run("dataset=uci/wine", "method=probe", "params.fault=raise").exit_code == 1
    assert not results.load(lab.out).records
    assert lab.scores()["value"].isna().all()


def test_shipped_method_depends_on_its_own_file_and_the_solver_only():
    (job,) = compose_jobs(["experiment=rifsvm", "dataset=uci/wine", "method=rifsvm"])
    sources = set(plan_all([job])[0].entry.sources)
    assert {"imbsvm/methods/rifsvm.py", "imbsvm/solvers/qp/smo.py", "imbsvm/metrics.py"} <= sources
    assert {name for name in sources if re.match("imbsvm/methods/[a-z]", name)} == {"imbsvm/methods/rifsvm.py"}
    assert not [name for name in sources if re.search("reports|cli|papers|readers|wording|comparison|models", name)]


def test_closures_partials_and_arrays_are_told_apart():
    def times(factor):
        return lambda X: factor * X

    def key(function):
        fingerprint = Fingerprint()
        return fingerprint.key(fingerprint.describe(FunctionTransformer(function)))

    large = np.zeros(5000)
    functions = [times(1), times(2), np.log, np.exp, partial(np.add, large), partial(np.add, large + np.eye(5000)[99])]
    assert len(set(map(key, functions))) == len(functions)
    assert key(times(2)) == key(times(2))


def test_quick_and_full_results_never_mix(lab):
    lab.run(MINE, "quick=true")
    assert lab.scores()["quick"].all() and results.load(lab.out).quick
    lab.fits()
    lab.run(MINE, "dataset=uci/wine")
    assert lab.fits() == FITS_PER_JOB
    full = (lab.out / "scores.csv").read_bytes()
    assert set(lab.scores()["dataset"]) == {"uci/wine"} and not lab.scores()["quick"].any()
    assert "QUICK RUN" in lab.run(MINE, "quick=true").stdout
    assert (lab.out / "scores.csv").read_bytes() == full
    assert lab.scores(lab.out / "quick")["quick"].all()


def test_results_can_be_moved_and_reused(lab):
    lab.run(MINE)
    shutil.move(lab.out, lab.root / "moved")
    lab.fits()
    done = run(compose_jobs([MINE], lab.conf), lab.out, workers=0, reuse=[lab.root / "moved"])
    assert (done.reused, lab.fits()) == (3, 0)
    assert lab.scores().equals(lab.scores(lab.root / "moved"))


def test_someone_elses_scores_file_is_left_alone(lab):
    lab.out.mkdir()
    (lab.out / "scores.csv").write_text("dataset,a,b\n")
    with pytest.raises(ValueError, match="not written by imbsvm"):
        lab.run(MINE)
    assert (lab.out / "scores.csv").read_text() == "dataset,a,b\n"


def test_frozen_estimators_are_told_apart_by_what_they_learned():
    task = Task("t", np.arange(40.0)[:, None], np.arange(40) >= 30)
    frozen = [FrozenEstimator(LogisticRegression().fit(task.X, y)) for y in (task.y, 1 - task.y)]
    jobs = [Job("e", task, Method(str(i), model)) for i, model in enumerate([*frozen, frozen[0]])]
    first, second, again = (plan.entry.key for plan in plan_all(jobs))
    assert first == again != second


def test_a_library_that_a_method_imports_late_is_part_of_its_key(monkeypatch):
    def keys():
        jobs = compose_jobs(["experiment=rifsvm", "dataset=uci/wine", "experiment.methods=[smote_svm,rifsvm]"])
        return [plan.entry.key for plan in plan_all(jobs)]

    before, installed = keys(), fingerprint.installed_version
    monkeypatch.setattr(fingerprint, "installed_version", lambda name: "99" if name == "imblearn" else installed(name))
    assert [old == new for old, new in zip(before, keys(), strict=True)] == [False, True]
