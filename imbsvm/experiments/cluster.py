"""Workers on an existing Dask cluster. Units carry their data and answers come back, so no disk is shared."""

import logging
from concurrent.futures import Future
from typing import Any

from imbsvm.experiments.fingerprint import source_changed
from imbsvm.experiments.units import Arrays
from imbsvm.experiments.workers import WorkerDied, Workers, compute

WAIT_SECONDS = 60  # for the first worker to join
UNITS_PER_WORKER = 2  # the second hides the round trip

log = logging.getLogger(__name__)


class DaskWorkers(Workers):
    def __init__(self, address: str, sources: dict[str, str]) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ValueError('backend=dask needs the "dask" extra: pip install ".[dask]" in a clone.') from error
        self._killed = distributed.KilledWorker
        self._address = address
        self._running: set[Any] = set()
        try:
            self._client = distributed.Client(address, set_as_default=False)
        except OSError as error:
            raise OSError(f"No Dask scheduler answers at {address}. Check backend.address.") from error
        try:
            self._check({name: digest for name, digest in sources.items() if name.startswith("imbsvm/")})
        except BaseException:
            self._client.close()
            raise

    def submit(self, unit: bytes) -> Future[Arrays | str]:
        future: Future[Arrays | str] = Future()

        def finish(remote: Any) -> None:
            try:
                future.set_result(remote.result())
            except self._killed:
                future.set_exception(WorkerDied())
            except BaseException as error:
                message = f"Lost the Dask cluster at {self._address} ({type(error).__name__}). Run again to resume."
                future.set_exception(OSError(message))
            self._running.discard(remote)

        remote = self._client.submit(compute, unit, pure=False)
        self._running.add(remote)
        remote.add_done_callback(finish)
        return future

    def close(self) -> None:
        self._client.close()

    def _check(self, sources: dict[str, str]) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except TimeoutError as error:
            raise OSError(f"The Dask scheduler at {self._address} has no workers.") from error
        try:
            changes = self._client.run(_changed_files, sources)
        except ImportError as error:
            raise ValueError(f"Install this version of imbsvm on every Dask worker ({error}).") from error
        for worker, changed in changes.items():
            if changed:
                raise ValueError(f"The Dask worker {worker} has another {changed[0]}. Install the same imbsvm there.")
        threads = self._client.nthreads()
        if max(threads.values()) > 1:
            log.warning("A Dask worker computes one unit at a time. To use every core, start them with --nthreads 1.")

    @property
    def size(self) -> int:  # type: ignore[override]
        """Follows the cluster, as workers may join or leave during a run."""
        known = self._client.scheduler_info()
        return UNITS_PER_WORKER * max(1, int(known.get("n_workers", len(known.get("workers", ())))))


def _changed_files(sources: dict[str, str]) -> list[str]:
    return [name for name, digest in sources.items() if source_changed(name, digest)]
