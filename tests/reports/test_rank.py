import json
import re
from contextlib import nullcontext
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from typer.testing import CliRunner

from imbsvm.cli import app
from imbsvm.outputs import Outputs

WIDE = "dataset,A,B,C\nd1,90.5,80.5,70.5\nd2,60.5,70.5,50.5\nd3,80.5,80.5,10.5\nd4,55.5,45.5,50.5\n"
RANKS = {"A": 1.375, "B": 1.875, "C": 2.75}
ROWS = [line.split(",") for line in WIDE.splitlines()[1:]]
TIDY = [(row[0], method, score) for row in ROWS for method, score in zip("ABC", row[1:], strict=True)]


def tidy(header, line):
    return "\n".join([header, *(line.format(*row) for row in TIDY)])


@pytest.fixture
def rank(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *options, name="scores [ü].csv"):
        if text is not None:
            (tmp_path / name).write_text(text, encoding="utf-8")
        output = CliRunner().invoke(app, ["rank", name, *options], catch_exceptions=False).stdout
        return json.loads(output) if "--json" in options else output

    return run


def test_statistics_by_hand(rank, tmp_path):
    found = rank(WIDE, "--json")
    assert found["mean_ranks"] == RANKS
    assert found["friedman_f"] == pytest.approx(3 * 3.875 / (8 - 3.875))
    assert found["critical_difference"] == pytest.approx(2.3437 * 0.5**0.5, abs=1e-4)
    assert not (tmp_path / "out").exists()


LAYOUTS = {
    "semicolons": "\ufeffMy results\r\n\r\n" + WIDE.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
    "deviations": WIDE.replace(".5", ".5 ± 1.2"),
    "brackets": WIDE.replace(".5", ".5 (1.2)"),
    "per cent": WIDE.replace(".5", ".5%"),
    "mean row": WIDE + "Average,1,2,99\n",
    "unnamed index": WIDE.removeprefix("dataset"),
    "no names": "\n".join(line.partition(",")[2] for line in WIDE.splitlines()),
    "numbered rows": "\n".join(f"{i or 'Task no.'},{line}" for i, line in enumerate(WIDE.splitlines())),
    "other columns": "\n".join(
        f"{line},{'9,99,fine' if i else 'IR,Mean,Remark'}" for i, line in enumerate(WIDE.split())
    ),
    "row per method": "Model,d1,d2,d3,d4\n"
    + "\n".join(f"{m},{','.join(r[j] for r in ROWS)}" for j, m in enumerate("ABC", 1)),
    "tidy": tidy("dataset,method,value", "{},{},{}"),
    "tidy, other names": tidy("Classifier,Accuracy,Data set,std", "{1},{2},{0},1.5"),
    "tidy with a total": tidy("dataset,method,value", "{},{},{}") + "\nTotal,,700",
    "folds": tidy("dataset,method,fold,score", "{0},{1},1,{2}\n{0},{1},2,50"),
    "metrics": tidy("dataset,method,metric,value", "{0},{1},recall,1\n{0},{1},g_mean,{2}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_ranks(rank, layout):
    assert rank(LAYOUTS[layout], "--json")["mean_ranks"] == RANKS


def test_excel(rank, tmp_path):
    pd.DataFrame(TIDY, columns=["task", "model", "auc"]).astype({"auc": float}).to_excel(tmp_path / "s.xlsx")
    assert rank(None, "--json", name="s.xlsx")["mean_ranks"] == RANKS


def test_options(rank):
    assert rank(WIDE, "--json", "--lower-is-better")["mean_ranks"] == {m: 4 - r for m, r in RANKS.items()}
    assert rank(WIDE, "--json", "--ignore", "B")["mean_ranks"] == {"A": 1, "C": 2}
    assert rank(WIDE, "--json", "--control", "C")["wilcoxon"]["A"]["losses"] == 4
    swept = tidy("x,y,k,z", "{0},{1},1.0,{2}\n{0},{1},2.0,0")
    options = ("--dataset", "x", "--method", "y", "--score", "z", "--where", "k=1")
    assert rank(swept, "--json", *options)["mean_ranks"] == RANKS
    unswept = "".join(f"\n{row[0]},D,,0" for row in ROWS)
    assert rank(swept + unswept, "--json", *options)["mean_ranks"] == RANKS | {"D": 4}


def test_a_missing_score_or_fold_drops_its_dataset_by_name(rank):
    assert rank(WIDE.replace("10.5", ""), "--json")["dropped_datasets"] == {"d3": ["C"]}
    assert rank(LAYOUTS["folds"].replace("10.5", "nan"), "--json")["dropped_datasets"] == {"d3": ["C"]}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (WIDE.replace("10.5", "crashed"), (), "line 4: 'crashed' in column 'C'"),
        (WIDE.replace("10.5", "inf"), (), "line 4: 'inf'"),
        (WIDE + "d1,1,2,3\n", (), "line 6: d1 was already given in line 2"),
        (WIDE.partition("\n")[2], (), "no header"),
        ("dataset,A,B\nd1,1.5,2.5\n", (), "at least 2 methods"),
        (WIDE, ("--control", "Z"), "Choose from: A, B, C"),
        (WIDE, ("--alpha", "5"), "between 0 and 1"),
        (tidy("experiment,dataset,method,value", "x,{0},{1},{2}\ny,{0},{1},1"), (), "--where experiment="),
        (tidy("dataset,method,k,value", "{0},{1},1,{2}\n{0},{1},2,1"), (), "differ in k"),
        (tidy("dataset,method,auc,f1", "{},{},{},1"), (), r"--score \(auc, f1\)"),
        (tidy("x,y,z", "{},{},{}"), (), "--dataset and --method"),
    ],
)
def test_what_cannot_be_ranked_is_refused_with_its_cause(rank, text, options, message):
    with pytest.raises(ValueError, match=message):
        rank(text, *options)


def test_files_carry_the_labels_of_a_run_and_keep_names_as_text(rank, tmp_path):
    text = tidy("dataset,method,value,quick,reconstructed,protocol", "{},{},{},True,True,paper")
    printed = rank(text.replace(",A,", r",<b>$\x$,"), "--out", "here")
    assert printed.startswith(r"<b>$\x$† ranks first of 3 methods on 4 datasets (mean rank 1.38)")
    assert (tmp_path / "here/figures/ranks.pdf").read_bytes().startswith(b"%PDF")
    for name in ("figures/ranks.svg", "index.html"):
        content = (tmp_path / "here" / name).read_text(encoding="utf-8")
        assert all(part in content for part in (r"&lt;b&gt;$\x$†", "Quick run", "Protocol: paper", "Reconstructed"))


def test_lower_is_better_is_said_in_every_export_and_each_table_has_its_own_label(rank, tmp_path):
    labels = set()
    for name in ("errors", "losses"):
        rank(WIDE, "--lower-is-better", "--out", name, name=f"{name}.csv")
        for file in ("tables/ranks.tex", "tables/ranks.md", "tables/ranks.csv", "figures/ranks.svg", "report.tex"):
            assert "lower scores are better" in (tmp_path / name / file).read_text(encoding="utf-8").lower(), file
        labels.update(re.findall(r"label\{(.*?)\}", (tmp_path / name / "tables/ranks.tex").read_text(encoding="utf-8")))
    assert labels == {"tab:ranks-errors", "tab:ranks-losses"}


def test_terminal_escapes_in_a_name_reach_no_terminal_and_break_no_figure(rank, tmp_path):
    printed = rank(WIDE.replace(",A,", ",A\x1b[31m\x07,"), "--out", "here")
    assert r"A\x1b[31m\x07 ranks first" in printed
    drawing = ElementTree.parse(tmp_path / "here/figures/ranks.svg").getroot()
    assert r"A\x1b[31m\x07 (1.38)" in "".join(drawing.itertext())


def test_the_user_is_told_of_characters_that_no_font_has(rank, tmp_path):
    rank(WIDE.replace(",A,", ",\U00018b00,"), "--out", "here")  # Khitan small script
    assert "The PDF figures cannot show \U00018b00" in (tmp_path / "here/index.html").read_text(encoding="utf-8")


def test_a_character_that_the_usual_font_lacks_is_set_in_another(rank, tmp_path):
    rank(WIDE.replace(",A,", ",\U0001d504,"), "--out", "here")  # a Fraktur A, which matplotlib's STIX fonts have
    assert "cannot show" not in (tmp_path / "here/index.html").read_text(encoding="utf-8")
    fonts = set(re.findall(rb"/BaseFont /\w+\+(\S+)", (tmp_path / "here/figures/ranks.pdf").read_bytes()))
    assert any(not font.startswith((b"DejaVuSans", b"LastResort")) for font in fonts)


def test_it_replaces_its_own_files_but_never_its_input_or_anything_else(rank, tmp_path):
    for _ in range(2):
        rank(WIDE, "--out", "site")
    with pytest.raises(ValueError, match="its own input"):
        options = ("--out", "site", "--dataset", "d", "--method", "m", "--score", "s")
        rank(tidy("d,m,s", "{},{},{}"), *options, name="site/tables/ranks.csv")
    with pytest.raises(ValueError, match=r"ranks\.csv would be replaced"):
        rank(WIDE, "--out", "site")
    Outputs(tmp_path / "report", "report").replace({"index.html": b"a comparison"})
    with pytest.raises(ValueError, match=r"index\.html would be replaced"):
        rank(WIDE, "--out", "report")


@pytest.mark.parametrize(("title", "ours"), [("Ranks of a.csv", True), ("Comparison on a", False)])
def test_a_folder_of_the_first_release_is_known_by_its_page(rank, tmp_path, title, ours):
    (tmp_path / "old/figures").mkdir(parents=True)
    (tmp_path / "old/index.html").write_text(f"<title>{title}</title><footer>Made by imbsvm 0.1.0.</footer>")
    for name in ("ranks.pdf", "ranks_final.pdf"):
        (tmp_path / "old/figures" / name).write_text("old")
    with nullcontext() if ours else pytest.raises(ValueError, match="would be replaced"):
        rank(WIDE, "--out", "old")
    assert ((tmp_path / "old/figures/ranks.pdf").read_bytes() != b"old") == ours
    assert (tmp_path / "old/figures/ranks_final.pdf").read_text() == "old"


def test_the_example_in_the_manual(tmp_path, monkeypatch, capsys):
    manual = (Path(__file__).parents[2] / "docs/rank.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    exec(manual.partition("```python")[2].partition("```")[0])
    assert "(mean rank 1.60)" in capsys.readouterr().out
    assert (tmp_path / "ranks.pdf").stat().st_size > 5000
