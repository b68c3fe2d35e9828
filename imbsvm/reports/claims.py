"""The questions that are put to every paper, each with an answer computed from the results."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from imbsvm.grid import Grid
from imbsvm.reports import verdicts
from imbsvm.reports.names import CONTROL, in_prose, task_label
from imbsvm.reports.paper import Paper
from imbsvm.reports.published import PublishedTable
from imbsvm.reports.render.blocks import Answer
from imbsvm.reports.stats import Ranking, format_p, rank_if_possible, versus
from imbsvm.reports.stats.paired import WILCOXON_LEAST
from imbsvm.wording import counted, listed

YES, PARTLY, NO, OPEN, MEASURED = "yes", "partly", "no", "open", "measured"


@dataclass(frozen=True)
class Evidence:
    """One piece of evidence on a claim. `holds` is None where the results cannot tell."""

    holds: bool | None
    text: str
    complete: bool = True
    in_part: bool = False  # it holds, but less widely than in the paper

    @classmethod
    def missing(cls, title: str, why: str = "not run") -> "Evidence":
        return cls(None, f"{title}: {why}.", complete=False)


def answer(paper: Paper, key: str, question: str, claim: str, evidence: Sequence[Evidence], word: str = "") -> Answer:
    """Answer a question. `claim` is what a yes would confirm, as a phrase for the paper's verdict.

    Unless a `word` is given, it is yes if all the evidence that can tell holds, no if none does, and otherwise partly.
    """
    told = ({part.holds for part in evidence} | {False for part in evidence if part.in_part}) - {None}
    word = word or (OPEN if not told else PARTLY if len(told) == 2 else YES if True in told else NO)
    provisional = word != OPEN and (paper.quick or not all(part.complete for part in evidence))
    return Answer(f"claim-{paper.name}-{key}", question, word, [part.text for part in evidence], provisional, claim)


def claims(paper: Paper) -> list[Answer]:
    """What any paper claims for the method that it proposes, then what only this one does."""
    if not (method := paper.proposed):
        return paper.claims()
    first = [_first(paper, method, *case) for case in paper.ranked()]
    return [
        _own_scores(paper, method),
        answer(paper, "first", "Does it rank first among the paper's methods?", "first place", first),
        *([_lead(paper, method)] if paper.tests_significance else []),
        *paper.claims(),
    ]


def _lead(paper: Paper, method: str) -> Answer:
    evidence = [_significant(paper, method, *case) for case in paper.ranked()]
    return answer(paper, "significant", "Is its lead significant?", "a significant lead", evidence)


def against_control(paper: Paper) -> Answer | None:
    """Our own question, which no paper need have asked."""
    if not paper.proposed or paper.proposed == CONTROL:
        return None
    evidence = [_control(paper, paper.proposed, title, name) for name, title in paper.benchmarks().items()]
    return answer(paper, "control", "Does it beat a class-weighted SVM?", "", evidence)


def questions(paper: Paper) -> list[Answer]:
    """The paper's claims, and then our own questions, which do not count towards its verdict."""
    lead = _lead(paper, paper.proposed) if paper.proposed and not paper.tests_significance else None
    return [*claims(paper), *filter(None, [lead, against_control(paper)])]


def verdict(paper: Paper) -> list[str]:
    """Whether the paper reproduces, in a sentence, then a line for each reason."""
    n = verdicts.tally(paper.verdicts)
    judged = n["match"] + n["higher"] + n["lower"]
    scores = f"{n['match']} of {counted(judged, 'published score')} {'matches' if n['match'] == 1 else 'match'} ours"
    scores += f"; ours are higher in {n['higher']} and lower in {n['lower']}." if judged > n["match"] else "."
    lines = [scores] if judged else []
    lines += [f"For {counted(n['missing'], 'published score')} there is no result."] if n["missing"] else []
    answers = [claim for claim in claims(paper) if claim.answer != MEASURED]
    if not answers:
        return [f"{paper.heading}: {' '.join(lines)}"]
    words = {claim.answer for claim in answers}
    if paper.quick:
        return [f"A quick run cannot tell whether the {paper.heading} paper reproduces.", " ".join(lines)]
    if judged < n["missing"] or words == {OPEN}:
        return [f"There are too few results to tell whether the {paper.heading} paper reproduces.", " ".join(lines)]
    told = words - {OPEN}
    outcome = "reproduces" if told == {YES} else "does not reproduce" if told == {NO} else "reproduces in part"
    so_far = ", on the results so far" if OPEN in words or any(claim.provisional for claim in answers) else ""
    starts = {YES: "Confirmed", PARTLY: "Confirmed in part", NO: "Not confirmed", OPEN: "Still open"}
    groups = {start: [claim.claim for claim in answers if claim.answer == word] for word, start in starts.items()}
    lines = [*(f"{start}: {listed(group)}." for start, group in groups.items() if group), " ".join(lines)]
    if (control := against_control(paper)) and control.answer != OPEN:
        where = " in some of the experiments" if control.answer == PARTLY else ""
        verb = "is not" if control.answer == NO else "is"
        lines.append(f"{paper.heading} {verb} significantly better than a class-weighted SVM{where}.")
    return [f"The {paper.heading} paper {outcome}{so_far}.", *lines]


def _own_scores(paper: Paper, method: str) -> Answer:
    evidence, judged, matches = [], 0, 0
    for experiment in paper.benchmarks():
        metric, cells = paper.main_metric(experiment), paper.verdicts
        cells = cells[(cells["experiment"] == experiment) & (cells["method"] == method) & (cells["metric"] == metric)]
        text = f"{paper.tables[experiment].title}, {in_prose(metric)}: {verdicts.describe(cells)}."
        for word, off in cells[cells["verdict"].isin(["higher", "lower"])].groupby("verdict"):
            off = off.sort_values("difference", key=abs, ascending=False)
            tasks = (f"{task_label(cell.dataset)} ({cell.difference:+.1f})" for cell in off.itertuples())
            text += f" {word.capitalize()}: {listed(tasks, 5)}."
        evidence.append(Evidence(None, text, complete=bool(cells["value"].notna().all())))
        judged, matches = judged + cells["value"].count(), matches + verdicts.tally(cells)["match"]
    word = OPEN if not judged else YES if matches == judged else PARTLY if matches else NO
    return answer(paper, "scores", "Do its own scores come out as published?", "its own scores", evidence, word)


@lru_cache(maxsize=16)
def _printed_ranking(table: PublishedTable, metric: str) -> Ranking | None:
    return rank_if_possible(table.wide(metric))


def _rankings(paper: Paper, method: str, experiment: str, metric: str) -> tuple[Ranking, Ranking] | None:
    """Ours and that of the published table, if the method is in both."""
    ours, theirs = paper.ranking(experiment, metric), _printed_ranking(paper.tables[experiment], metric)
    return (ours, theirs) if ours and theirs and method in ours.mean_ranks and method in theirs.mean_ranks else None


def _first(paper: Paper, method: str, title: str, experiment: str, metric: str) -> Evidence:
    if not (both := _rankings(paper, method, experiment, metric)):
        return Evidence.missing(title, "too few results to rank")
    ours, theirs = both
    text = f"{title}: it {ours.standing(method)}"
    if others := [other for other in ours.leaders if other != method]:
        side = ", level with" if method in ours.leaders else ", and first place goes to"
        text += f"{side} {listed(map(paper.label, others))} ({ours.mean_ranks[others[0]]:.2f})"
    text += f". By the published table it {theirs.standing(method)}. {paper.remark_on_rank(experiment)}"
    return Evidence(ours.leaders == [method], text.strip(), ours.scores.shape == theirs.scores.shape)


def _significant(paper: Paper, method: str, title: str, experiment: str, metric: str) -> Evidence:
    """Holds if the method leads, and significantly so over every method that it does in the published table."""
    if not (both := _rankings(paper, method, experiment, metric)):
        return Evidence.missing(title, "too few results to test")
    ours, theirs = both
    beaten = ours.beaten_by(method)
    ahead = [other for other in ours.mean_ranks if method in ours.beaten_by(other)]
    text = (
        f"{title}: by Nemenyi's test it is significantly ahead of {len(beaten)} of {len(ours.mean_ranks) - 1} methods"
        + (f" ({listed(map(paper.label, beaten))})" if beaten else "")
        + (f" and behind {listed(map(paper.label, ahead))}" if ahead else "")
        + f". By the published table it is ahead of {len(theirs.beaten_by(method))} of {len(theirs.mean_ranks) - 1}."
    )
    lost = set(theirs.beaten_by(method)).intersection(ours.mean_ranks).difference(beaten)
    complete = ours.scores.shape == theirs.scores.shape
    return Evidence(ours.leaders == [method] and bool(beaten), text, complete, in_part=bool(lost))


def _control(paper: Paper, method: str, title: str, experiment: str) -> Evidence:
    table = paper.wide(experiment, control=True)[[method, CONTROL]]
    both = table.dropna()
    if len(both) < 2:
        return Evidence.missing(title, "too few results to test")
    test = versus(both, method)[CONTROL]
    text = (
        f"{title}: its {in_prose(paper.main_metric(experiment))} is higher on {test.wins}, level on {test.ties} and "
        f"lower on {test.losses} of {len(both)} tasks. The mean difference is {test.mean_lead:+z.2f} points "
        f"(Wilcoxon, {format_p(test.p)})."
    )
    cells = [len(Grid.of(paper.select(experiment, method=each)[0].grid)) for each in (method, CONTROL)]
    if cells[0] > cells[1]:
        text += f" It chooses from {cells[0]:,} grid cells and the control from {cells[1]:,}, which favours it here."
    if len(both) < WILCOXON_LEAST:
        return Evidence(None, f"{text} These are too few tasks for any difference to be significant.", complete=False)
    return Evidence(test.side() > 0 and test.mean_lead > 0, text, len(both) == len(table))
