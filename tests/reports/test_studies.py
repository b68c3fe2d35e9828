"""The report on a comparison, or on a researcher's own method."""

import html
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from report_data import as_published, compile_report, gap, record, results
from sklearn.dummy import DummyClassifier

import imbsvm
from imbsvm import conf
from imbsvm.reports import claims, published, terminal, write_report
from imbsvm.reports.contents import Contents
from imbsvm.reports.render import page
from imbsvm.reports.render.blocks import Table
from imbsvm.reports.study import Study

TASKS = ["keel/glass5", "uci/haberman", "keel/ecoli-0-3-4-7_vs_5-6"]
PRINTED = "dataset,Weighted SVM,RIFSVM,Other\nglass5,0.1,0.2,0.3\nHaberman,0.62,0.99,0.5\n"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "printed.csv").write_text(PRINTED)
    options = {"focus": "rifsvm", "metric": "mcc", "ablate": "k_scale=0.2", "label_noise": [0, 0.2], "repeats": 1}
    methods = "weighted_svm,logistic,rifsvm"
    return imbsvm.compare(TASKS, methods=methods, published=folder / "printed.csv", out=folder, workers=0, **options)


def table_of(report, name):
    return next(block for block in report.blocks() if isinstance(block, Table) and block.name == name)


def test_a_focus_report_has_the_experimental_section_of_a_paper(study, tmp_path):
    folder = study.report.parent
    scores = study.scores.query("metric == 'mcc'").pivot(
        index=["label_noise", "dataset"], columns="method", values="value"
    )
    (ablation,) = set(scores) - {"rifsvm", "logistic", "weighted_svm"}

    def read(name):
        return pd.read_csv(folder / f"tables/{name}.csv", index_col=0)

    for number, noise in enumerate((0, 0.2), start=1):
        level = scores.loc[noise].drop(columns=ablation)
        assert read(f"mcc_{number}").columns[0] == "RIFSVM"
        assert read(f"mcc_{number}")["RIFSVM"].to_dict() == pytest.approx(level["rifsvm"].to_dict(), abs=0.005)
        ranks = level.round(8).rank(axis=1, ascending=False).mean()
        assert read(f"ranks_{number}")["Mean rank"].tolist() == pytest.approx(sorted(ranks), abs=0.005)
        assert read(f"bayesian_{number}")[["Better", "Equivalent", "Worse"]].sum(axis=1).tolist() == pytest.approx(
            [1, 1], abs=0.002
        )
        change = (scores.loc[noise, ablation] - level["rifsvm"]).mean()
        assert f"| Change |  | {change:+.2f} |" in (folder / f"tables/ablations_rifsvm_{number}.md").read_text(
            encoding="utf-8"
        )
    assert "| Grid cells | 12 | 12 | 5 |" in (folder / "tables/mcc_1.md").read_text(encoding="utf-8")
    assert read("datasets").loc["uci/haberman"].tolist() == [306, 3, 81, 225, 2.78]
    assert list(read("parameters").columns[:2]) == ["C", "gamma"]
    assert (read("times") > 0).all(axis=None)
    for name in ("by_label_noise", "sensitivity_surfaces", "ranks_2"):
        assert f"figures/{name}.pdf" in (folder / "report.tex").read_text(encoding="utf-8")
    verdicts = read("published_compare_verdicts").set_index("Method", append=True)["Verdict"]
    assert (verdicts["haberman", "RIFSVM"], verdicts["glass5", "Other"]) == ("lower", "missing")
    for text in ("With label noise = 0.2: RIFSVM ", "Ablations of RIFSVM", "are fractions"):
        assert text in str(study)
        assert text in study.report.read_text(encoding="utf-8")
    for columns in ("onecolumn", "twocolumn"):
        (tmp_path / columns).mkdir()
        compile_report(folder, tmp_path / columns, columns)

    again = write_report(folder.parent, focus="logistic", metric="roc_auc").read_text(encoding="utf-8")
    assert "Logistic regression and its rivals" in again
    assert "The parameters were chosen by MCC." in again
    assert set(read("published_compare_verdicts")["Metric"]) == {"MCC"}
    with pytest.raises(ValueError, match="Did you mean logistic"):
        write_report(folder.parent, focus="logistc")


def test_the_page_explains_the_data_the_metric_and_the_mistakes():
    found = imbsvm.compare("keel/ecoli1", methods="logistic,lr", repeats=1, workers=0)
    data = {"leaks": ["The column x gives the label away."], "choices": ["Rows are tested forward in time."]}
    data["columns"] = [{"name": "<age>", "type": "numeric", "missing": 7, "range": [1, 2], "levels": []}]
    info = [r.info | {"data": r.info["data"] | data, "notes": ["It names its own kernel."]} for r in found.records]
    records = [
        replace(r, info=each, note="Computed by imbsvm 0.0.") for r, each in zip(found.records, info, strict=True)
    ]
    stale = replace(gap(records[0], "stale", "mine.py has changed"), method="mine", label="mine")
    report = Contents(results(records, [stale])).report()
    text = html.unescape(page.files(report)["index.html"].decode())
    verdict = text.partition('<section id="verdict">')[2].partition("</section>")[0]
    for sentence in (*data["leaks"], *data["choices"], "Computed by imbsvm 0.0."):
        assert sentence in verdict
        assert sentence in terminal.describe(Study(records))
    assert "The G-mean is the geometric mean" in verdict
    assert "Choose among them by what else matters" in verdict
    assert "Stale: mine in compare, on keel/ecoli1: mine.py has changed" in text
    assert '<age></th><td class="text">numeric</td><td>7</td>' in text.replace("\n", "")
    for name in ("dataset_1", "confusion_1", "metrics"):
        assert "It names its own kernel." in table_of(report, name).notes
    best = Study(records).leaderboards["keel/ecoli1"].leader
    matrix = pd.crosstab(best.y, best.predicted[0]).to_numpy()
    assert [cell.value for cell in table_of(report, "confusion_1").rows[0][1:]] == list(matrix[::-1, ::-1].flat)


def test_a_users_paper_gets_verdicts_ranks_and_the_control_from_a_file(tmp_path):
    rows = published.shipped()["wgmm_rbf"].scores.drop(columns="experiment")
    rows.assign(dataset=rows["dataset"].str.removeprefix("keel/"), metric="G-mean").to_csv(
        tmp_path / "t.csv", index=False
    )
    info = {"published": str(tmp_path / "t.csv"), "proposed": "fsvm_cil"}
    records = [replace(r, experiment="mine", info=info) for r in as_published() if r.experiment == "wgmm_rbf"]
    (paper,) = Contents(results(records)).own_papers
    pd.testing.assert_frame_equal(paper.tables["mine"].scores.drop(columns="experiment"), rows, check_dtype=False)
    assert [claim.answer for claim in claims.claims(paper)] == ["yes", "yes", "yes"]
    assert claims.against_control(paper).answer == "yes"
    (tmp_path / "t.csv").unlink()
    assert "mine has no verdicts" in Contents(results(records)).problems[0]


def test_fractions_are_told_from_per_cent_for_each_metric(tmp_path):
    (tmp_path / "t.csv").write_text("dataset,method,metric,value\na,lr,ROC AUC,0.93\na,lr,accuracy,95.2\n")
    table = published.read(tmp_path / "t.csv", "t", "mine", "g_mean", ["a"], {"lr": "LR"})
    assert table.scores["value"].tolist() == [93, 95.2]


def test_a_papers_own_module_is_found_by_its_name(tmp_path, monkeypatch):
    module = "from imbsvm.reports import paper\nclass Paper(paper.Paper):\n    caveats = lambda self: ['We guess k.']"
    (tmp_path / "third_paper.py").write_text(module)
    (tmp_path / "t.csv").write_text("dataset,LR,GMM\na,70.5,60.5\nb,71.5,61.5\n")
    monkeypatch.syspath_prepend(tmp_path)
    info = {"published": str(tmp_path / "t.csv"), "proposed": "lr", "paper": "third_paper"}
    records = [record("mine", task, method, 70.0, info=info) for task in "ab" for method in ("lr", "gmm")]
    answer = page.files(Contents(results(records)).report())["answer.md"].decode()
    assert "We guess k." in answer
    assert "2 of 4 published scores match ours; ours are higher in 2 and lower in 0." in answer


def test_a_shipped_paper_needs_only_its_yaml_and_a_table(tmp_path, monkeypatch, request):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/table4.csv").write_text("dataset,method,metric,value\nuci/wine,lr,g_mean,70\n")
    settings = {"published": "table4.csv", "datasets": ["uci/wine"], "methods": ["lr"]}
    conf.methods()  # read them while their folder is still the real one
    monkeypatch.setattr(conf, "experiments", lambda: {"third": settings})
    monkeypatch.setattr(conf, "FOLDER", tmp_path)
    published.shipped.cache_clear()
    request.addfinalizer(published.shipped.cache_clear)
    assert published.papers() == {"third": ["third"]}
    files = page.files(Contents(results([record("third", "uci/wine", "lr", 71.0)])).report())
    assert b"1 of 1 published score matches ours" in files["index.html"]
    assert "tables/third_table4.csv" in files


def test_advice_on_a_published_table_names_no_option_of_rank(tmp_path):
    (tmp_path / "t.csv").write_text("dataset,method,k,value\nwine,lr,1,30\nwine,lr,2,40\n")
    with pytest.raises(ValueError, match=r"already given in line 2\. The rows differ in k\. A table of published"):
        published.read(tmp_path / "t.csv", "t", "mine", "g_mean", [], {})


def test_an_unreadable_table_of_published_scores_is_refused_before_any_fit(tmp_path):
    Path(tmp_path, "t.csv").write_text("dataset,method,metric,value\nwine,lr,kappa,3\nwine,gmm,kappa,4\n")
    with pytest.raises(ValueError, match="no score of a known metric"):
        imbsvm.compare("uci/wine", methods="lr", published=tmp_path / "t.csv", out=tmp_path / "out", workers=0)
    assert not (tmp_path / "out").exists()


def test_a_sweep_over_the_protocol_is_ranked_per_level_and_a_methods_settings_are_entrants():
    records = [
        record("mine", task, method, score * folds, swept={"protocol.folds": folds} | own)
        for task in "abc"
        for folds in (5, 3)
        for method, own, score in (("lr", {}, 11.0), ("rifsvm", {"k_scale": 1}, 10.0), ("rifsvm", {"k_scale": 2}, 12.0))
    ]
    found = Study(records)
    assert [level.title for level in found.levels] == ["protocol.folds = 3", "protocol.folds = 5"]
    assert found.ranking(found.levels[1]).scores.loc["a"].to_dict() == pytest.approx(
        {"lr": 55, "rifsvm k_scale = 1": 50, "rifsvm k_scale = 2": 60}
    )


def test_a_users_method_keeps_its_name_even_if_a_shipped_one_has_it():
    found = imbsvm.compare("uci/wine", methods={"forest": DummyClassifier()}, repeats=1, workers=0)
    assert "1. forest" in str(found)
