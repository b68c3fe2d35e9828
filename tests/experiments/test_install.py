"""The wheel, away from the checkout."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd

from imbsvm import conf

ROOT = Path(__file__).parents[2]


def test_help_imports_nothing_heavy():
    code = "import sys, imbsvm.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "typer" in loaded
    assert not {"numpy", "pandas", "hydra", "sklearn", "numba", "matplotlib"}.intersection(loaded)


def test_quick_reproduction_from_the_wheel_with_no_writable_cache(tmp_path, unprivileged):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site, home, empty = (tmp_path / name for name in ("site", "home", "empty"))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    home.mkdir(0o555)
    empty.mkdir()
    for path in site.rglob("*"):
        path.chmod(0o555)
    caches = ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR")
    env = {name: value for name, value in os.environ.items() if name not in caches}
    env |= {"PYTHONPATH": str(site), "HOME": str(home)}

    def python(*arguments):
        command = [*unprivileged, sys.executable, *arguments]
        done = subprocess.run(command, cwd=empty, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert python("-c", "import imbsvm; print(imbsvm.__file__)").startswith(str(site))
    assert "QUICK RUN" in python("-m", "imbsvm", "reproduce", "--quick", "--workers", "1")
    scores = pd.read_csv(empty / "out" / "quick" / "scores.csv")
    asked = {(name, method) for name, settings in conf.experiments().items() for method in settings["methods"]}
    ran = set(zip(scores["experiment"], scores["method"], strict=True))
    assert {job for job in ran if not job[0].endswith("_diagnosis")} == asked
    assert {("rifsvm_diagnosis", "acfsvm[class_ratio=False]"), ("wgmm_rbf_diagnosis", "svm")} < ran
    assert scores["quick"].all() and scores["value"].between(-100, 100).all() and not scores["failed_fits"].any()
    assert (empty / "out" / "quick" / "report" / "index.html").is_file()
    assert not [*site.rglob("*.nbi"), *home.iterdir()]
