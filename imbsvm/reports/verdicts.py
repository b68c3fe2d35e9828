"""The verdict on each published score."""

import numpy as np
import pandas as pd

from imbsvm.reports.published import COLUMNS, KEYS

VERDICTS = ("match", "higher", "lower")
MISSING = "missing"
LEAST_TOLERANCE = 3.0  # points
DIGITS = 9  # to which a difference is rounded, so that exactly 3 points is within 3 points
RULE = (
    "A score matches if ours is within 3 points of the published one, or within twice the combined standard "
    "deviation (the root of the summed squares) if that is more. Otherwise it is higher or lower."
)


def judge(printed: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    """Every published score beside ours: published, published_std, value, std, difference, tolerance, verdict.

    Each frame has at most one row per experiment, dataset, method and metric, in per cent.
    """
    printed = printed.rename(columns={"value": "published", "std": "published_std"})
    cells = printed.merge(ours[COLUMNS], how="left", on=KEYS, validate="1:1")
    cells = cells.astype({"value": float, "std": float})
    difference = (cells["value"] - cells["published"]).to_numpy(float).round(DIGITS)
    allowed = tolerance(cells["std"].to_numpy(), cells["published_std"].to_numpy(float))
    verdict = np.select([matches(difference, allowed), difference > 0, difference < 0], VERDICTS, MISSING)
    return cells.assign(difference=difference, tolerance=allowed, verdict=verdict)


def tolerance(std: np.ndarray, published_std: np.ndarray) -> np.ndarray:
    return np.maximum(LEAST_TOLERANCE, 2 * np.hypot(np.nan_to_num(std), np.nan_to_num(published_std)))


def matches(difference: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return np.abs(difference.round(DIGITS)) <= allowed


def tally(cells: pd.DataFrame) -> dict[str, int]:
    return {verdict: int((cells["verdict"] == verdict).sum()) for verdict in (*VERDICTS, MISSING)}


def describe(cells: pd.DataFrame) -> str:
    """'10 match, 7 higher, 3 lower', and how many have no result."""
    n = tally(cells)
    text = f"{n['match']} match, {n['higher']} higher, {n['lower']} lower"
    return text + (f", {n[MISSING]} not run" if n[MISSING] else "")
