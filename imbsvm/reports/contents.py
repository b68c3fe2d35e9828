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
    """The jobs of a folder, divided among the papers that they reproduce and studies of the user's own."""

    def __init__(
        self, results: Results, focus: str | None = None, metric: str | None = None, published: Path | None = None
    ) -> None:
        self.results = results
        entries = _entries(results)
        check_names(filter(None, [focus]), list(dict.fromkeys(entry.method for entry in entries)), "method")
        check_names(filter(None, [metric]), METRICS, "metric")
        self.palette = looks(entry.method for entry in entries)
        self.papers: list[Paper] = []
        shown = self._set_apart(entries, bool(focus or metric or published))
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

    def _set_apart(self, entries: list[Entry], asked_for_more: bool) -> set[Entry]:
        """Give the papers their jobs. Returns the jobs that need no study."""
        self.papers = shipped_papers(entries)
        # A paper's tables and ranks follow the paper, so a report that is asked for more shows its jobs as studies too.
        asked = {
            e.experiment for e in entries if asked_for_more or e.label_noise or {"focus", "published"} & e.info.keys()
        }
        theirs = (entry for paper in self.papers for entry in paper.entries)
        return {entry for entry in theirs if entry.experiment not in asked or entry.experiment.endswith(DIAGNOSIS)}

    def report(self) -> Report:
        verdict: list[Block] = [
            *provenance.banners(self.results),
            *(Text(problem, "banner") for problem in self.problems),
            *self._lead(),
            *(self._verdict(study) for study in self.studies),
            papers.verdict(self.own_papers),
        ]
        sections = [
            Section("verdict", "Verdict", verdict, in_answer=bool(self.papers or self.own_papers)),
            *self._first_sections(),
            *(section for study in self.studies for section in self._sections(study)),
            *(section for paper in self.own_papers for section in papers.sections(paper)),
            *provenance.sections(self.results),
        ]
        return Report(("Quick run. " if self.results.quick else "") + self._title(), sections)

    def _lead(self) -> list[Block]:
        return [papers.verdict(self.papers)]

    def _first_sections(self) -> list[Section]:
        return [section for paper in self.papers for section in papers.sections(paper)]

    def _title(self) -> str:
        if self.papers:
            return f"{'Do' if len(self.papers) > 1 else 'Does'} {listed(p.heading for p in self.papers)} reproduce?"
        if [study.experiment for study in self.studies] != [COMPARE]:
            return f"Results of {listed(study.experiment for study in self.studies) or 'earlier runs'}"
        (study,) = self.studies
        subject = f"{study.label(study.focus)} and its rivals" if study.focus else "Comparison"
        few = len(study.datasets) < 4
        return f"{subject} on {listed(study.datasets) if few else counted(len(study.datasets), 'dataset')}"

    def _verdict(self, study: Study) -> Block:
        heading = study.experiment if len(self.studies) + len(self.papers) > 1 else ""
        return Group([Text(heading, "heading"), *_stated(study, study.findings(), study.cautions("choices"))])

    def _sections(self, study: Study) -> Sequence[Section]:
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


class AuditContents(Contents):
    """The jobs of `imbsvm audit`: the papers' ways of tuning, wrong labels, and everyday classifiers."""

    def _set_apart(self, entries: list[Entry], asked_for_more: bool) -> set[Entry]:
        self.biases = selection_bias.biases(entries)
        return {entry for bias in self.biases for entry in bias.entries}

    def headlines(self) -> list[str]:
        """The findings, a paragraph each."""
        findings = (line for study in self.studies for line in self._findings(study))
        return list(filter(None, [*(bias.sentence() for bias in self.biases), *findings]))

    def _findings(self, study: Study) -> list[str]:
        if study.experiment == robustness.NOISE:
            return robustness.sentences(study)
        return study.findings() + selection_bias.against_everyday(study)

    def _lead(self) -> list[Block]:
        return [Text(bias.sentence(), "lead") for bias in self.biases]

    def _first_sections(self) -> list[Section]:
        return [Section("selection", "Tuning on the rows that are scored", selection_bias.blocks(self.biases))]

    def _title(self) -> str:
        return "The papers under a fair protocol"

    def _verdict(self, study: Study) -> Block:
        return Group(_stated(study, self._findings(study), choices=[]))  # the audit has no options to change them

    def _sections(self, study: Study) -> Sequence[Section]:
        if study.experiment == robustness.NOISE:
            return [Section("noise", "Wrong labels", [robustness.table(study), *scores.blocks(study, self.palette)])]
        return super()._sections(study)


def report_on(
    results: Results, focus: str | None = None, metric: str | None = None, published: Path | None = None
) -> Report:
    """The report on a folder's results. The arguments after `results` are those of `write_report`."""
    kind = AuditContents if any(entry.info.get("audit") for entry in _entries(results)) else Contents
    return kind(results, focus, metric, published).report()


def _entries(results: Results) -> list[Entry]:
    return [*results.current().records, *results.gaps]


def _stated(study: Study, findings: list[str], choices: list[str]) -> list[Block]:
    """A study's findings, with what a reader must know to weigh them."""
    boards = study.leaderboards.values() if study.experiment == COMPARE and len(study.datasets) == 1 else ()
    return [
        *(Text(f"Warning: {leak}", "banner") for leak in study.cautions("leaks")),
        *(Text(finding, "lead") for finding in findings),
        Items(choices, "advice"),
        Text(f"{study.explanation()} {study.procedure()}" if findings else ""),
        *(Text(board.advice()) for board in boards),
    ]
