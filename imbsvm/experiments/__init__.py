"""Protocols, the runner and the result store."""

from imbsvm.experiments.jobs import Job, Method, Task
from imbsvm.experiments.protocols import Protocol
from imbsvm.experiments.runner import Run, run

__all__ = ["Job", "Method", "Protocol", "Run", "Task", "run"]
