"""The files of a results folder. Each is written whole or not at all, and none holds a pickle."""

import hashlib
import io
import json
import logging
import os
import time
import uuid
import zipfile
import zlib
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from filelock import BaseFileLock, FileLock

from imbsvm.experiments.protocols import Protocol
from imbsvm.experiments.records import Entry, Outcome

FORMAT = 1
LEADING_COLUMNS = ["experiment", "dataset", "method", "metric", "value", "std"]
ABANDONED_AFTER = 3600  # seconds after which a temporary file is taken to be a killed run's

log = logging.getLogger(__name__)

_DAMAGE = (ValueError, KeyError, TypeError, EOFError, NotImplementedError, zipfile.BadZipFile, zlib.error)
_TABLES = ("repeat_scores", "fold_scores")


class Store:
    """`jobs/` says what was asked for, `results/` holds finished jobs, and `units/` the parts of unfinished ones.

    Results and units are named by a digest of all that they depend on, so two writers of one file write the same.
    """

    def __init__(self, directory: str | Path) -> None:
        self.directory = Path(directory)
        self.root = self.directory / "store" / f"v{FORMAT}"
        self.scores = self.directory / "scores.csv"

    def check_ours(self) -> None:
        """Refuse a folder with a `scores.csv` that no run wrote, as it would be replaced."""
        if self.scores.exists() and not self.root.parent.is_dir():
            with self.scores.open("rb") as file:
                if not file.readline().startswith(",".join(LEADING_COLUMNS).encode()):
                    raise ValueError(f"{self.scores} was not written by imbsvm. Move it, or choose another folder.")

    def entries(self) -> list[Entry]:
        entries = []
        for path, fields in self._read_json("jobs"):
            try:
                entries.append(Entry(**fields | {"protocol": Protocol(**fields["protocol"])}))
            except _DAMAGE as error:
                _report_damage(path, error)
        return entries

    def write_entry(self, entry: Entry) -> None:
        """Replace what was last asked for under the same names."""
        slot = json.dumps([entry.experiment, entry.dataset, entry.method, entry.swept, entry.quick], sort_keys=True)
        path = self.root / "jobs" / f"{hashlib.sha256(slot.encode()).hexdigest()[:32]}.json"
        self.write(path, json.dumps(vars(entry) | {"protocol": asdict(entry.protocol)}).encode())

    def runs(self) -> list[dict[str, Any]]:
        return [run for _, run in self._read_json("runs")]

    def write_run(self, run: dict[str, Any]) -> None:
        self.write(self.root / "runs" / f"{uuid.uuid4().hex}.json", json.dumps(run).encode())

    def read_outcome(self, key: str) -> Outcome | None:
        path = self.root / "results" / f"{key}.npz"
        arrays = _read_arrays(path)
        if arrays is None:
            return None
        try:
            fields = json.loads(arrays.pop("about").tobytes())
            for table in _TABLES:
                fields[table] = {metric: np.array(scores) for metric, scores in fields[table].items()}
            return Outcome(**fields | arrays)
        except _DAMAGE as error:
            _report_damage(path, error)
            return None

    def write_outcome(self, key: str, outcome: Outcome) -> None:
        arrays = {name: value for name, value in vars(outcome).items() if isinstance(value, np.ndarray)}
        about = json.dumps({k: v for k, v in vars(outcome).items() if k not in arrays}, default=np.ndarray.tolist)
        arrays["about"] = np.frombuffer(about.encode(), np.uint8)
        self._write_arrays(self.root / "results" / f"{key}.npz", arrays)

    def read_unit(self, name: str) -> dict[str, np.ndarray] | None:
        return _read_arrays(self._unit(name))

    def write_unit(self, name: str, arrays: dict[str, np.ndarray]) -> None:
        self._write_arrays(self._unit(name), arrays)

    def drop_units(self, names: list[str]) -> None:
        for name in names:
            with suppress(OSError):
                self._unit(name).unlink()

    def drop_abandoned(self) -> None:
        for path in (*self.directory.glob(".imbsvm-*.tmp"), *self.root.glob("*/.imbsvm-*.tmp")):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > ABANDONED_AFTER:
                    path.unlink()

    def lock(self) -> BaseFileLock:
        """Held while `scores.csv` is made, so that the last run to write it has seen the results of all."""
        return FileLock(self.root / "scores.lock")

    def write(self, path: Path, data: bytes) -> None:
        """Put `data` at `path` in one step."""
        temporary = path.with_name(f".imbsvm-{uuid.uuid4().hex}.tmp")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            temporary.write_bytes(data)
            os.replace(temporary, path)
        except OSError as error:
            raise OSError(
                f"Cannot write to {self.directory}: {error.strerror} ({path.name}). Finished results are intact. "
                "Make room or allow writing there, or choose another folder, and run the same command again."
            ) from error
        finally:
            with suppress(OSError):
                temporary.unlink()

    def _unit(self, name: str) -> Path:
        return self.root / "units" / f"{name}.npz"

    def _write_arrays(self, path: Path, arrays: dict[str, Any]) -> None:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **arrays)
        self.write(path, buffer.getvalue())

    def _read_json(self, folder: str) -> list[tuple[Path, Any]]:
        found = []
        for path in sorted((self.root / folder).glob("*.json")):
            try:
                found.append((path, json.loads(path.read_bytes())))
            except ValueError as error:
                _report_damage(path, error)
        return found


def _read_arrays(path: Path) -> dict[str, np.ndarray] | None:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(path.read_bytes()), allow_pickle=False) as file:
            return dict(file)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except _DAMAGE as error:
        _report_damage(path, error)
        return None


def _report_damage(path: Path, error: Exception) -> None:
    log.warning("%s is damaged (%s) and is ignored. The run that wrote it computes it again.", path, error)
