"""The further jobs that help to tell why a published score differs from ours."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from imbsvm import conf
from imbsvm.experiments import Job
from imbsvm.experiments.config.methods import ablated, adjusted, shipped_method
from imbsvm.reports import published
from imbsvm.reports.names import CONTROL, UNWEIGHTED
from imbsvm.reports.paper import DIAGNOSIS


def diagnostic_jobs(jobs: Iterable[Job]) -> Iterator[Job]:
    """For the jobs of published tables: each other reading of a method, and the control without its class weights."""
    for job in jobs:
        if job.experiment not in published.shipped():
            continue
        name, experiment = job.method.name, job.experiment + DIAGNOSIS
        for change in conf.methods()[name].get("readings", ()):
            info = {**job.info, "reading_of": name, "reading": change}
            yield replace(job, experiment=experiment, method=ablated(job.method, change), info=info)
        if name == CONTROL:
            plain = adjusted(shipped_method(UNWEIGHTED), {"kernel": job.method.estimator.kernel}, {})
            yield replace(job, experiment=experiment, method=replace(plain, grid=job.method.grid))
