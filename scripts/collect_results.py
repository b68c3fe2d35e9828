"""Copy what a reader needs from the three full runs into results/: python scripts/collect_results.py OUT."""

import shutil
import sys
from pathlib import Path

RESULTS = Path(__file__).parents[1] / "results"
WANTED = {
    "reproduce": [
        "scores.csv",
        "report/answer.md",
        "report/tables/*.md",
        "report/figures/*_ranks_g_mean.svg",
        "report/figures/*_agreement.svg",
        "report/figures/rifsvm_fig[57].svg",
        "report/figures/wgmm_fig[235].svg",
    ],
    "audit": [
        "scores.csv",
        "report/tables/selection_*.md",
        "report/tables/ranks.md",
        "report/tables/g_mean.md",
        "report/tables/robustness.md",
        "report/figures/ranks.svg",
        "report/figures/*_by_label_noise.svg",
    ],
    "leaderboard": ["scores.csv", "report/tables/ranks.md", "report/tables/g_mean.md", "report/figures/ranks.svg"],
}


def main(out: Path) -> None:
    found = {(run, pattern): sorted((out / run).glob(pattern)) for run in WANTED for pattern in WANTED[run]}
    if missing := [str(out / run / pattern) for (run, pattern), files in found.items() if not files]:
        sys.exit(f"Missing {', '.join(missing)}. Run make reproduce, make audit and make leaderboard first.")
    for run in WANTED:
        shutil.rmtree(RESULTS / run, ignore_errors=True)
        (RESULTS / run).mkdir(parents=True)
    for (run, _), files in found.items():
        for file in files:
            shutil.copyfile(file, RESULTS / run / file.name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
