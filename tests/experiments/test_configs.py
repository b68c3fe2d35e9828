"""The shipped configs, overrides and sweeps."""

import re

import pytest

from imbsvm.cli.config import Composer, compose_jobs
from imbsvm.experiments import results
from imbsvm.experiments.config.methods import shipped_method
from imbsvm.experiments.running.plans import plan_all
from imbsvm.grid import Grid
from imbsvm.metrics import METRICS
from imbsvm.reports import published, write_report

CELLS = {
    "rifsvm": {"acfsvm": 5445, "gfsvm": 12584, "rflstsvm": 605, "fsvm_bd": 242},
    "wgmm_linear": {"lr": 1, "fsvm_cil": 80, "wgmm": 4096, "gmm": 704},
    "wgmm_rbf": {"fsvm_cil": 880, "wgmm": 45056, "gmm": 7744},
}
CELLS_OF_THE_REST = {"wgmm_linear": 8, "wgmm_rbf": 88}
SMALL = ("experiment=rifsvm", "dataset=uci/wine", "protocol.repeats=2", "grid.C=[1,10]", "grid.gamma=[1]")


@pytest.mark.parametrize("experiment", published.shipped())
def test_experiment_covers_its_table_with_full_grids(experiment):
    jobs = compose_jobs([f"experiment={experiment}"])
    table = published.wide(experiment)
    tasks = [*table.index, *["uci/glass-alt"] * (experiment == "rifsvm")]
    assert [(j.task.name, j.method.name) for j in jobs] == [(t, m) for t in tasks for m in [*table, "weighted_svm"]]
    wgmm = experiment.startswith("wgmm")
    for job in jobs:
        cells = CELLS.get(experiment, {}).get(job.method.name, CELLS_OF_THE_REST.get(experiment, 121))
        assert len(Grid.of(job.method.grid)) == cells
        assert (job.protocol.repeats, job.protocol.selection_folds, job.protocol.pooled) == (
            (20, 10, True) if wgmm else (10, 5, False)
        )
        assert (job.preprocess is not None) == (experiment == "rifsvm")
        assert job.info == {"overrides": [], "notes": []}
    assert sum(not job.prune for job in jobs) == (9 if experiment == "wgmm_linear" else 0)


def test_papers_axes():
    assert shipped_method("rifsvm").grid == {
        "C": pytest.approx([10.0**e for e in range(-5, 6)]),
        "gamma": [2.0**e for e in range(-5, 6)],
    }
    assert shipped_method("rus_svm").grid == {
        "C": [2.0**e for e in range(-8, 7, 2)],
        "gamma": [2.0**e for e in range(-10, 11, 2)],
    }


def test_k_sweep_shares_its_middle_and_its_control_with_the_main_experiment():
    main, sweep = (
        [plan.entry for plan in plan_all(compose_jobs([f"experiment={name}", "dataset=uci/wine"]))]
        for name in ("rifsvm", "rifsvm_k")
    )
    assert [entry.swept.get("k_scale") for entry in sweep] == pytest.approx([1 / 3, 0.5, 1, 2, 3, None])
    shared = [(e.method, e.swept) for e in sweep if e.key in {entry.key for entry in main}]
    assert shared == [("rifsvm", {"k_scale": 1}), ("weighted_svm", {})]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("", "rifsvm_synthetic"),
        ("experiment=rifsvn", "Did you mean rifsvm?"),
        ("experiment=rifsvm dataset=ecoli", "uci/ecoli"),
        ("experiment=rifsvm method=svn", "weighted_svm"),
        ("experiment=rifsvm protocol=loo", "nested"),
        ("experiment=rifsvm sede=1", "seed"),
        ("experiment=rifsvm k_scale=2", "params.k_scale"),
        ("experiment=rifsvm +typo=1", "Unknown key 'typo'"),
        ("experiment=rifsvm protocol.repeat=1", "Did you mean repeats?"),
        ("experiment=rifsvm protocol.metric=gmean", "Did you mean g_mean?"),
        ("experiment=rifsvm label_noise=10", "such as 0.1"),
        ("experiment=rifsvm --ablate k_scale=2", "focus method"),
        ("experiment=rifsvm --focus rifsmv", "Did you mean rifsvm"),
        ("experiment=rifsvm +experiment.scale=1", "Did you mean scaling?"),
        ("experiment=rifsvm +backend.worker=1", "Did you mean workers?"),
        ("experiment=rifsvm +papers.rifsvm.c=[1]", "Unknown axis 'c'"),
        ("experiment=rifsvm params.kscale=2", "Did you mean k_scale?"),
        ("experiment=rifsvm method=rifsvm method.grid.gama=[1]", "Did you mean gamma?"),
        ("experiment=rifsvm method=rifsvm +method.k_scale=2", "Unknown method key"),
        ("experiment=rifsvm method.params.C=1", "params.NAME"),
        ("experiment=rifsvm_k +experiment.sweep.kscale=[1]", "Did you mean k_scale?"),
        ("experiment=rifsvm grid.C=[]", "non-empty"),
        ("experiment=rifsvm protocol.folds=1", "at least 2"),
        ("experiment=rifsvm seed=x", "seed must be"),
        ("experiment=rifsvm seed=0,1", "Add -m"),
        ("data.csv", "imbsvm compare"),
        ("-m experiment=rifsvm method=rifsvm,wgm", "Did you mean wgmm?"),
        ("-m experiment=rifsvm quick=true,false", "cannot be swept"),
    ],
)
def test_mistake_is_refused_before_any_work(lab, overrides, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        lab.run(*overrides.split())
    assert not lab.out.exists()


def test_run_prints_ours_beside_the_published_value(lab):
    out = lab.root / "Läufe [1] (a,b) ${x} 'q'"
    printed = lab.run("experiment=rifsvm", "dataset=uci/ecoli", "method=rifsvm", out=out).stdout
    scores = lab.scores(out).set_index("metric")
    assert f"{scores.loc['g_mean', 'value']:.2f} (95.46)" in printed
    assert list(scores.index) == list(METRICS)


def test_sweep_has_its_values_as_columns_and_one_report(lab):
    methods = "method=rifsvm,weighted_svm"
    assert lab.run("-m", *SMALL, methods, "params.k_scale=0.5,2", "seed=range(2)").exit_code == 0
    swept = lab.scores().query("metric == 'roc_auc'").fillna(0).set_index(["method", "k_scale", "seed"])["value"]
    assert sorted(swept.index) == [
        (method, k, seed) for method, k in (("rifsvm", 0.5), ("rifsvm", 2), ("weighted_svm", 0)) for seed in (0, 1)
    ]
    lab.run(*SMALL, "method=rifsvm", "method.params.k_scale=2", "seed=1", out=lab.root / "one")
    single = results.load(lab.root / "one").records[0]
    (same,) = [r for r in results.load(lab.out).records if r.swept == {"k_scale": 2, "seed": 1}]
    assert (same.decision == single.decision).all()
    assert single.params["k_scale"] == 2
    assert "k_scale" in write_report(lab.out).read_text(encoding="utf-8")


def test_own_folder_adds_a_dataset_a_method_and_an_experiment(lab):
    assert lab.run("experiment=mine").exit_code == 0
    found = results.load(lab.out)
    assert [(r.experiment, r.dataset, r.label, r.protocol.name) for r in found.records] == [
        ("mine", name, "Probe", "nested") for name in ("plants", "uci/wine", "uci/seed")
    ]
    assert found.records[1].score()[0] > 90


def test_own_config_may_not_take_a_shipped_name(lab):
    (lab.conf / "method" / "probe.yaml").rename(lab.conf / "method" / "wgmm.yaml")
    with pytest.raises(ValueError, match="name of a shipped method"):
        Composer(lab.conf)


def test_failure_is_logged_and_the_rest_go_on(lab):
    result = lab.run("-m", "dataset=uci/wine,uci/seed", "method=faulty,probe")
    assert result.exit_code == 1
    assert (
        result.stderr.count(f"RuntimeError: no luck ({lab.conf / 'probe.py'}, line 27, in fit)") == 4
    )  # as each happens, and in the summary
    assert lab.scores().query("metric == 'g_mean'")["status"].tolist() == ["done", "done", "failed", "failed"]


@pytest.mark.parametrize(
    ("settings", "kernel", "searched", "noted"),
    [
        ("estimator: imbsvm.RIFSVM\ngrid: {C: [1], gamma: [1]}", "linear", ["C"], False),
        ("estimator: sklearn.svm.SVC\ngrid: {C: [1], gamma: [1]}", "linear", ["C"], False),
        ("estimator: own.py:chain\ngrid: {svc__gamma: [1]}", "linear", [], False),
        ("estimator: own.py:cubic", "poly", [], True),
        ("estimator: sklearn.svm.SVC\nparams: {kernel: rbf}\ngrid: {gamma: [1]}", "rbf", ["gamma"], True),
        ("estimator: sklearn.svm.SVC\ngrid: {kernel: [linear, rbf], gamma: [1]}", "rbf", ["kernel", "gamma"], True),
    ],
)
def test_an_experiments_kernel_binds_every_method_that_names_none(lab, settings, kernel, searched, noted):
    code = (
        "from sklearn import pipeline, svm\nchain = pipeline.make_pipeline(svm.SVC())\ncubic = svm.SVC(kernel='poly')"
    )
    (lab.conf / "own.py").write_text(code)
    (lab.conf / "method" / "own.yaml").write_text(settings)
    (job,) = compose_jobs(["experiment=wgmm_linear", "dataset=keel/pima", "method=own"], lab.conf)
    assert [value for name, value in job.method.estimator.get_params().items() if name.endswith("kernel")] == [kernel]
    assert (list(job.method.grid), any("its own kernel" in note for note in job.info["notes"])) == (searched, noted)


def test_only_wgmms_paper_looks_training_rows_up():
    for experiment, memorize in (("wgmm_rbf", True), ("custom", False)):
        (job,) = compose_jobs([f"experiment={experiment}", "dataset=keel/pima", "method=wgmm"])
        assert (job.method.estimator.memorize, bool(job.rescore)) == (memorize, memorize)


@pytest.mark.parametrize("choice", ["method=forest", "experiment.methods=[forest]"])
def test_own_method_comes_before_a_shipped_one_that_no_paper_uses(lab, choice):
    (lab.conf / "method" / "probe.yaml").rename(lab.conf / "method" / "forest.yaml")
    (lab.conf / "config.yaml").write_text("unrelated: 1")
    assert compose_jobs(["dataset=uci/wine", choice], lab.conf)[0].method.label == "Probe"


def test_one_setting_gives_every_method_the_experiments_axes():
    methods = "experiment.methods=[wgmm,smote_svm,rifsvm,lr]"
    jobs = compose_jobs(["experiment=rifsvm", "dataset=uci/wine", methods, "experiment.same_axes=true"])
    assert [len(Grid.of(job.method.grid)) for job in jobs] == [11**5, 121, 121, 1]


def test_an_ablation_stands_beside_its_method_and_a_fixed_parameter_shows_in_the_label():
    start = ["experiment=rifsvm", "dataset=uci/wine", "experiment.methods=[rifsvm,weighted_svm]"]
    jobs = compose_jobs([*start, "focus=rifsvm", "ablate=[{gamma:1},{gamma:2}]"])
    assert [(job.method.label, job.info.get("ablation_of"), len(Grid.of(job.method.grid))) for job in jobs] == [
        ("RIFSVM", None, 121),
        ("RIFSVM (gamma = 1)", "rifsvm", 11),
        ("RIFSVM (gamma = 2)", "rifsvm", 11),
        ("Weighted SVM", None, 121),
    ]
    labels = [job.method.label for job in compose_jobs([*start, "params.k_scale=2"])]
    assert labels == ["RIFSVM (k_scale = 2)", "Weighted SVM"]
