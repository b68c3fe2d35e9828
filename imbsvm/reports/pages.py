"""Web pages from the templates. All HTML is escaped, and a page needs no network."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from imbsvm import __version__
from imbsvm.reports.tables import left_aligned, shown_rows


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("imbsvm.reports"),
        autoescape=select_autoescape(disabled_extensions=["md"], default=True),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(version=__version__, shown_rows=shown_rows, left_aligned=left_aligned)
    return environment


def write_page(template: str, folder: Path, file: str = "index.html", /, **context: Any) -> Path:
    """Render `templates/<template>` as `folder/file`, beside the `figures` and `tables` that it links to."""
    folder.mkdir(parents=True, exist_ok=True)
    page = folder / file
    page.write_text(_environment().get_template(template).render(context), encoding="utf-8")
    return page
