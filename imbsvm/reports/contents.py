"""Which sections the report on a results folder has, and in what order."""

from collections.abc import Sequence
from pathlib import Path

from imbsvm.experiments.results import Entry, Results
from imbsvm.metrics import METRICS
from imbsvm.reports.names import file_name
from imbsvm.reports.paper import DIAGNOSIS, Paper, own_paper, shipped_papers
from imbsvm.reports.render.blocks import Block, Group, Items, Report, Section, Text
from imbsvm.reports.render.figures import looks
from imbsvm.reports.sections import datasets, focus, papers, provenance, robustness, scores, selection_bias
from imbsvm.reports.study import COMPARE, Study
from imbsvm.wording import check_names, counted, listed


class Contents:
    """The jobs of a folder, divided among the papers that they reproduce, the audit, and studies of the user's own.

    The arguments after `results` are those of `write_report`.
    """

    def __init__(
        self, results: Results, focus: str | None = None, metric: str | None = None, published: Path | None = None
    ) -> None:
        self.results = results
        entries: list[Entry] = [*results.current().records, *results.gaps]
        check_names(filter(None, [focus]), list(dict.fromkeys(entry.method for entry in entries)), "method")
        check_names(filter(None, [metric]), METRICS, "metric")
        self.palette = looks(entry.method for entry in entries)
        self.audit = any(entry.info.get("audit") for entry in entries)
        self.biases = selection_bias.biases(entries) if self.audit else []
        self.papers = [] if self.audit else shipped_papers(entries)
        # A paper's tables and ranks follow the paper, so a report that is asked for more shows its jobs as studies too.
        asked = {e.experiment for e in entries if e.label_noise or {"focus", "published"} & e.info.keys()}
        asked |= {entry.experiment for entry in entries if focus or metric or published}
        shown = {entry for paper in self.papers for entry in paper.entries if entry.experiment not in asked}
        shown |= {entry for paper in self.papers for entry in paper.entries if entry.experiment.endswith(DIAGNOSIS)}
        shown |= {entry for bias in self.biases for entry in bias.entries}
        by_experiment: dict[str, list[Entry]] = {}
        for entry in entries:
            if entry not in shown:
                by_experiment.setdefault(entry.experiment, []).append(entry)
        self.studies = [Study(jobs, focus, metric) for jobs in by_experiment.values()]
        self.own_papers: list[Paper] = []
        self.problems: list[str] = []
        for study in self.studies:
            try:
                self.own_papers += filter(None, [own_paper(study, published)])
            except (ValueError, OSError) as error:
                if published:
                    raise
                self.problems.append(f"{study.experiment} has no verdicts on its published scores: {error}")

    def headlines(self) -> list[str]:
        """The findings of the audit and of the user's own studies, a paragraph each."""
        lines = [bias.sentence() for bias in self.biases]
        for study in self.studies:
            lines += self._findings(study)
        return list(filter(None, lines))

    def _findings(self, study: Study) -> list[str]:
        if self._is_noise_audit(study):
            return robustness.sentences(study)
        return study.findings() + (selection_bias.against_everyday(study) if self.audit else [])

    def _is_noise_audit(self, study: Study) -> bool:
        return self.audit and study.experiment == robustness.NOISE

    def report(self) -> Report:
        verdict: list[Block] = [
            *provenance.banners(self.results),
            *(Text(problem, "banner") for problem in self.problems),
            papers.verdict(self.papers),
            *(Text(bias.sentence(), "lead") for bias in self.biases),
            *(self._verdict(study) for study in self.studies),
            papers.verdict(self.own_papers),
        ]
        sections = [
            Section("verdict", "Verdict", verdict, in_answer=bool(self.papers or self.own_papers)),
            *(section for paper in self.papers for section in papers.sections(paper)),
            Section("selection", "Tuning on the rows that are scored", selection_bias.blocks(self.biases)),
            *(section for study in self.studies for section in self._sections(study)),
            *(section for paper in self.own_papers for section in papers.sections(paper)),
            *provenance.sections(self.results),
        ]
        return Report(("Quick run. " if self.results.quick else "") + self._title(), sections)

    def _title(self) -> str:
        if self.audit:
            return "The papers under a fair protocol"
        if self.papers:
            return f"{'Do' if len(self.papers) > 1 else 'Does'} {listed(p.heading for p in self.papers)} reproduce?"
        if [study.experiment for study in self.studies] != [COMPARE]:
            return f"Results of {listed(study.experiment for study in self.studies) or 'earlier runs'}"
        (study,) = self.studies
        subject = f"{study.label(study.focus)} and its rivals" if study.focus else "Comparison"
        few = len(study.datasets) < 4
        return f"{subject} on {listed(study.datasets) if few else counted(len(study.datasets), 'dataset')}"

    def _verdict(self, study: Study) -> Block:
        findings = self._findings(study)
        boards = list(study.leaderboards.values()) if study.experiment == COMPARE and len(study.datasets) == 1 else []
        choices = [] if self.audit else study.cautions("choices")  # the audit has no options to change them
        return Group(
            [
                Text(
                    study.experiment if len(self.studies) + len(self.papers) > 1 and not self.audit else "", "heading"
                ),
                *(Text(f"Warning: {leak}", "banner") for leak in study.cautions("leaks")),
                *(Text(finding, "lead") for finding in findings),
                Items(choices, "advice"),
                Text(f"{study.explanation()} {study.procedure()}" if findings else ""),
                *(Text(board.advice()) for board in boards),
            ]
        )

    def _sections(self, study: Study) -> Sequence[Section]:
        if self._is_noise_audit(study):
            return [Section("noise", "Wrong labels", [robustness.table(study), *scores.blocks(study, self.palette)])]
        compared = study.experiment == COMPARE
        key, start = ("", "") if compared else (f"other-{file_name(study.experiment)}-", f"{study.experiment}: ")
        found = [
            Section(f"{key}scores", f"{start}scores" if start else "Scores", scores.blocks(study, self.palette)),
            Section(
                f"{key}focus",
                f"{start}{study.label(study.focus)} in detail" if study.focus else "",
                focus.blocks(study),
            ),
        ]
        if compared:
            several = len(study.datasets) > 1
            blocks = datasets.blocks(study, self.palette)
            each = Section("datasets", "Each dataset" if several else "The methods and the data", blocks, not several)
            found.insert(len(found) if several else 0, each)
        return found
