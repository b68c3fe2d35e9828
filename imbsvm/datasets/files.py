"""From a file to a table of cells."""

import os
import warnings
from pathlib import Path

import pandas as pd

from imbsvm.datasets.arff import is_arff, read_arff
from imbsvm.datasets.delimited import read_delimited
from imbsvm.datasets.layout import Row, arrange
from imbsvm.datasets.table import Table, as_text, listing

EXCEL = (".xlsx", ".xlsm", ".xls")
PARQUET = (".parquet", ".pq")
EXTENSIONS = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat", ".arff", *EXCEL, *PARQUET)  # looked for in a folder


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    delimiter: str | None = None,
) -> Table:
    """Read Excel or Parquet by extension, and anything else as text: ARFF, KEEL or delimited.

    What is left as None is worked out from the file, except `encoding`, which is UTF-8.
    """
    path = Path(path)
    if decimal not in (None, ".", ","):
        raise ValueError(f"--decimal takes . or , and not {decimal!r}.")
    if not path.exists():
        raise FileNotFoundError(f"There is no file {path}.")
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name one file in it.")
    if path.suffix.lower() in EXCEL:
        table = _read_excel(path, sheet, header)
    elif path.suffix.lower() in PARQUET:
        table = _read_parquet(path)
    elif is_arff(text := _decode(path, encoding or "utf-8")):
        table = read_arff(text, str(path))
    else:
        table = read_delimited(text, str(path), header, delimiter)
    table.decimal = decimal or table.decimal
    return table


def _decode(path: Path, encoding: str) -> str:
    advice = "If it is text, name its encoding, such as --encoding cp1252 (Windows) or --encoding utf-16."
    try:
        text = path.read_bytes().decode(encoding)
    except UnicodeError as error:
        raise ValueError(f"{path} cannot be decoded as {encoding} ({error}). {advice}") from None
    except LookupError:
        raise ValueError(f"--encoding {encoding!r} is not known. Try utf-8, utf-16, cp1252 or latin-1.") from None
    if "\0" in text:
        raise ValueError(f"{path} holds NUL bytes, so it is not {encoding} text. {advice}")
    return text.removeprefix("\ufeff").removesuffix("\x1a")


def _read_excel(path: Path, sheet: str | None, header: bool | None) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, na_filter=False)
    except Exception as error:  # each engine has error types of its own
        raise ValueError(f"{path} cannot be read as an Excel workbook ({error}). Save it as .xlsx or CSV.") from None
    if sheet is not None and sheet not in sheets:
        raise ValueError(f"{path} has no sheet {sheet!r}. Its sheets are {listing(list(sheets), 40)}.")
    sizes = {name: int((frame != "").to_numpy().sum()) for name, frame in sheets.items()}
    chosen = max(sizes, key=sizes.__getitem__) if sheet is None else sheet
    rows = [Row(i, [as_text(cell) for cell in cells]) for i, cells in enumerate(sheets[chosen].to_numpy(), 1)]
    table = arrange(rows, str(path), header, unit="row")
    if sheet is None and (others := [name for name in sheets if name != chosen and sizes[name]]):
        table.notes.append(f"Read the largest sheet, {chosen!r}, and not {listing(others)}; choose with --sheet.")
    return table


def _read_parquet(path: Path) -> Table:
    try:
        with path.open("rb") as file:
            frame = pd.read_parquet(file)
    except (ValueError, OSError) as error:
        raise ValueError(f"{path} cannot be read as Parquet ({error}).") from None
    return Table.from_frame(frame, str(path))
