import os
import re
import shutil
import subprocess
from itertools import combinations
from unittest import mock

import pandas as pd
import pytest
from matplotlib.text import Text
from report_data import as_published, gap, record, results
from typer.testing import CliRunner

from imbsvm import datasets
from imbsvm.cli import app
from imbsvm.cli.config import compose_jobs
from imbsvm.experiments import run
from imbsvm.reports import illustrations, report, style, write_report

TABLES = [f"{paper}_table{n}" for paper in ("rifsvm", "wgmm") for n in (1, 2, 3)]
FIGURES = [*(f"rifsvm_fig{n}" for n in range(1, 8)), *(f"wgmm_fig{n}" for n in range(1, 6))]
SCRIPT = "<script>document.title='run'</script>"
OWN = f"../mine {SCRIPT}"


def collisions(figure):
    """Pairs of drawn texts that overlap. Slanted ones are left out, as their boxes are mostly empty."""
    drawn, draw = {}, Text.draw

    def note(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip() and text.get_rotation() % 90 == 0:
            drawn[id(text)] = text.get_text(), text.get_window_extent(renderer).padded(-0.5)

    with style.styled(), mock.patch.object(Text, "draw", note):
        figure.draw_without_rendering()
    assert drawn
    return [(a, b) for (a, box), (b, other) in combinations(drawn.values(), 2) if box.overlaps(other)]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A full-size quick report with a higher, a lower and a failed cell and a user's sweep; and its figures."""
    shifts = {("uci/liver", "ifsvm"): 10.0, ("uci/liver", "gfsvm"): -10.0}
    records = as_published(lambda experiment, task, method: shifts.get((task, method), 0.0), quick=True)
    failed = next(r for r in records if (r.dataset, r.method) == ("uci/seed", "fsvm_bd"))
    records.remove(failed)
    for task in ("=a", r"$\b$"):
        records += [record(OWN, task, "rifsvm", 70.0 + k, swept={"k_scale": k}, quick=True) for k in (1, 2)]
        records.append(record(OWN, task, "mine", 71.5, label=SCRIPT, unconverged=3, quick=True))
    folder, figures = tmp_path_factory.mktemp("made") / "report", {}

    def save(figure, folder, name, *rest):
        figures[name] = figure
        return style.save_figure(figure, folder, name, *rest)

    with mock.patch.object(report, "save_figure", save):
        report.write_results(results(records, [gap(failed, "failed", f"MemoryError: {SCRIPT}")]), folder)
    return folder, figures


def check_files(folder):
    """Six tables and twelve figures, each in every format, and every file labelled as quick."""
    expected = [f"tables/{name}.{kind}" for name in TABLES for kind in ("csv", "md", "tex")]
    expected += [f"figures/{name}.{kind}" for name in FIGURES for kind in ("pdf", "svg")]
    assert [name for name in expected if not (folder / name).is_file()] == []
    assert [path.name for path in folder.parent.iterdir()] == ["report"]
    for path in folder.rglob("*.*"):
        assert path.suffix == ".pdf" or "Quick run" in path.read_text(encoding="utf-8"), path


def check_tables(folder):
    table = pd.read_csv(folder / "tables/rifsvm_table3.csv").set_index(["Dataset", "Metric"])
    assert table.loc[("liver", "G-mean"), ["IFSVM", "RIFSVM", "Weighted SVM"]].tolist() == [77.82, 69.48, 67.48]
    assert table.at[("seed", "F"), "FSVM-BD (reconstructed)"] == "failed"
    assert "selects on rows that it scores" in table["notes"].iloc[0]
    markdown = (folder / "tables/wgmm_table2.md").read_text(encoding="utf-8")
    assert "| pima | 1.87 | 71.22 ± 1.00 | 73.44 ± 1.00 | **75.16 ± 1.00** |" in markdown
    verdicts = pd.read_csv(folder / "tables/rifsvm_table3_verdicts.csv")["Verdict"].value_counts()
    assert verdicts.to_dict() == {"match": 471, "higher": 3, "lower": 3, "missing": 3}
    (sweep,) = folder.glob("tables/other_*[0-9a-f]_g_mean.csv")
    assert pd.read_csv(sweep)[["Dataset", "k_scale", "RIFSVM", SCRIPT]].to_numpy().tolist()[:2] == [
        ["'=a", 1, 71.0, 71.5],
        ["'=a", 2, 72.0, 71.5],
    ]


def check_figures(figures):
    assert list(figures) == FIGURES
    for name, figure in figures.items():
        assert figure.get_tightbbox().width < style.COLUMN + 0.2, name
        assert collisions(figure) == [], name
    (line,) = (line for line in figures["rifsvm_fig4"].axes[0].lines if line.get_color() == style.LOOKS["rifsvm"].color)
    assert line.get_ydata() == pytest.approx([98.06, 98.71, 96.00, 95.46, 98.29])


def test_files_tables_and_figures(made):
    """One test, so that parallel workers need not each draw the report."""
    folder, figures = made
    check_files(folder)
    check_tables(folder)
    check_figures(figures)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles_and_fits_the_page(made, tmp_path):
    shutil.copytree(made[0] / "tables", tmp_path, dirs_exist_ok=True)
    inputs = "".join(rf"\input{{{path.name}}}\clearpage" for path in tmp_path.glob("*.tex"))
    start = r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
    (tmp_path / "all.tex").write_text(start + inputs + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert re.findall(r"Float too large.*|Overfull .hbox \(\d\d+.*", done.stdout) == []


@pytest.fixture
def browser(tmp_path):
    program = next(filter(None, map(shutil.which, ("google-chrome", "chromium", "chromium-browser"))), None)
    if not program or not shutil.which("chromedriver"):
        pytest.skip("needs Chromium and chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*flags.split(), "disable-sync", f"user-data-dir={tmp_path}", *["no-sandbox"] * as_root):
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


def test_the_page_in_a_browser(browser, made):
    folder = made[0]
    browser.get((folder / "index.html").as_uri())

    def find(selector):
        return browser.find_element("css selector", selector)

    assert browser.title == "Quick run. Do RIFSVM and WGMM reproduce?"
    assert browser.get_log("browser") == []
    assert browser.execute_script("return document.scripts.length") == 0
    sections = browser.execute_script("return [...document.querySelectorAll('section')].map(s => s.id)")
    assert sections == ["answer", "ranks", "tables", "figures", "published", "other", "gaps", "provenance"]
    assert "491 of 497 published scores match" in find("#answer-RIFSVM .lead").text
    assert "partly" in find("#claim-WGMM-first .badge").text
    assert "uci/seed (lacks FSVM-BD†)" in find("#ranks").text
    assert f"MemoryError: {SCRIPT}" in find("#gaps").text
    assert "6 did not converge" in find("#provenance").text

    higher, lower = find("#table-rifsvm_table3 td.higher"), find("#table-rifsvm_table3 td.lower")
    assert (higher.text, lower.text) == ("77.82 ▲\n67.82 (+10.00)", "54.48 ▼\n64.48 (-10.00)")
    browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", higher)
    find("#table-rifsvm_table3 td.higher summary").click()
    assert "C = 10\ngamma = 8" in higher.text

    assert browser.execute_script("return [...document.images].map(i => i.naturalWidth > 0)") == [True] * 19
    linking = "[...document.querySelectorAll('[href], [src]')]"
    links = f"return {linking}.map(e => (e.attributes.href ?? e.attributes.src).value)"
    for link in set(browser.execute_script(links)) - {"data:,"}:
        assert find(link) if link.startswith("#") else (folder / link).is_file(), link
    for width in (1400, 360):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        assert browser.execute_script("return document.documentElement.scrollWidth") <= width


def test_a_run_that_has_finished_nothing_yet_has_a_report(tmp_path):
    waiting = [gap(r, "missing", "not finished yet") for r in as_published() if r.dataset in ("uci/wine", "keel/pima")]
    waiting.append(gap(record("mine", "a", "b", 1.0, swept={"C": 1}), "stale", "b.py has changed"))
    page = report.write_results(results([], waiting), tmp_path).read_text(encoding="utf-8")
    assert "For 500 published scores there is no result" in page
    assert "Missing: RIFSVM in rifsvm, on uci/wine" in page
    assert "Stale: b in mine, on a: b.py has changed" in page
    assert "not run" in (tmp_path / "figures/wgmm_fig5.svg").read_text(encoding="utf-8")


def test_a_real_run_is_reported_and_files_of_an_earlier_report_go(tmp_path):
    overrides = ["dataset=uci/haberman", "method=rifsvm", "grid.C=[10]", "grid.gamma=[0.5,2]"]
    (done,) = run(compose_jobs(overrides), tmp_path, workers=0).records
    (tmp_path / "report/tables").mkdir(parents=True)
    for name in ("rifsvm_table3.csv", "my notes.txt"):
        (tmp_path / "report/tables" / name).write_text("old")
    printed = CliRunner().invoke(app, ["report", str(tmp_path)], catch_exceptions=False).stdout
    assert printed.strip() == str(tmp_path / "report/index.html")
    table = pd.read_csv(tmp_path / "report/tables/other_custom_g_mean.csv")
    assert table.at[0, "RIFSVM"] == pytest.approx(done.score()[0], abs=0.005)
    assert "grid.C=[10]" in table.at[0, "notes"]
    assert [path.name for path in tmp_path.glob("report/tables/[mr]*")] == ["my notes.txt"]


def test_a_folder_without_results_is_refused_and_left_alone(tmp_path):
    with pytest.raises(ValueError, match="holds no results"):
        write_report(tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("task", illustrations.SYNTHETIC)
def test_ten_rows_of_each_class_are_marked(task):
    data = datasets.load(task)
    assert sorted(data.y[illustrations.marked_rows(data.X, data.y)]) == [0] * 10 + [1] * 10


def test_methods_keep_their_look_and_unknown_ones_get_their_own():
    looks = style.looks(["b", "rifsvm", "a"])
    assert looks["rifsvm"] == style.looks(["rifsvm"])["rifsvm"]
    assert len({look.color for look in looks.values()}) == 3
    assert len(set(style.LOOKS.values())) == len(style.LOOKS)
