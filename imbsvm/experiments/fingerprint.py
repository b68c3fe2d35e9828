"""Digests of models and of the code behind them, so that a change recomputes exactly what it affects."""

import ast
import hashlib
import inspect
import json
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

PACKAGE = Path(__file__).resolve().parents[1]
FILE_MODULE_PREFIX = "imbsvm_file_"

_LIBRARIES = [Path(p).resolve() for p in (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.USER_SITE) if p]


class Source(NamedTuple):
    """A module of this package or of the user's own."""

    name: str  # relative for this package's files, otherwise the absolute path
    digest: str
    imports: list[ModuleType]


_SOURCES: dict[ModuleType, tuple[object, Source | None]] = {}


class Fingerprint:
    """Turns objects into JSON values, and notes the modules that define them."""

    def __init__(self, *modules: str) -> None:
        self._modules = set(modules)

    def describe(self, value: Any) -> Any:
        if isinstance(value, np.generic):
            return self.describe(value.item())
        if value is None or isinstance(value, str | int | float):
            return value
        if isinstance(value, Mapping):
            return {repr(key): self.describe(item) for key, item in value.items()}
        if isinstance(value, list | tuple | range | np.ndarray):
            return [type(value).__name__, *map(self.describe, value)]
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, partial):
            return self.describe((value.func, value.args, value.keywords))
        if inspect.isclass(value) or inspect.isfunction(value):
            return self._describe_code(value)
        if hasattr(value, "get_params"):
            output = getattr(value, "_sklearn_output_config", None)  # the one setting that clone copies beside them
            return self.describe((type(value), value.get_params(deep=False), output))
        self._modules.add(type(value).__module__)
        return _digest(cloudpickle.dumps(value))

    def sources(self) -> dict[str, str]:
        """The digest of every source file that the described objects reach through imports."""
        found: dict[str, str] = {}
        queue = [sys.modules[name] for name in self._modules if name in sys.modules]
        while queue:
            source = source_of(queue.pop())
            if source and source.name not in found:
                found[source.name] = source.digest
                queue += source.imports
        return dict(sorted(found.items()))

    def key(self, *described: Any) -> str:
        """One digest of described values, their source files and the versions of the libraries that define them."""
        modules = [sys.modules[name] for name in self._modules if name in sys.modules]
        libraries = {module.__name__.partition(".")[0] for module in modules if not source_of(module)}
        versions = {name: str(getattr(sys.modules[name], "__version__", "")) for name in libraries}
        return _digest(json.dumps([described, sorted(self.sources().values()), versions], sort_keys=True).encode())

    def _describe_code(self, value: Any) -> Any:
        parts = getattr(value, "__mro__", [value])
        self._modules.update(part.__module__ for part in parts)
        homes = [sys.modules.get(part.__module__) for part in parts if part.__module__ != "builtins"]
        if "<" in value.__qualname__ or not all(hasattr(home, "__file__") for home in homes):
            return _digest(cloudpickle.dumps(value))  # a closure, or typed into a notebook: no file describes it
        home = "" if value.__module__.startswith(FILE_MODULE_PREFIX) else value.__module__
        return f"{home}.{value.__qualname__}"


def source_of(module: ModuleType) -> Source | None:
    """The module's source as it was when first asked for, or None if it is a library's or has no file."""
    spec, known = vars(module).get("__spec__"), _SOURCES.get(module)
    if known is None or known[0] is not spec:  # a reload makes a new spec
        known = _SOURCES[module] = (spec, _read_source(module))
    return known[1]


def file_digest(path: Path) -> str:
    content = path.read_bytes()
    return _parse(content)[0] if path.suffix == ".py" else _digest(content)


def source_changed(name: str, digest: str) -> bool:
    """Whether a source file now differs. A user's file that is not on this machine gets the benefit of the doubt."""
    path = PACKAGE.parent / name
    try:
        return file_digest(path) != digest
    except OSError:
        return not Path(name).is_absolute()
    except SyntaxError:
        return True


def _read_source(module: ModuleType) -> Source | None:
    path = Path(vars(module).get("__file__") or "").resolve()
    ours = path.is_relative_to(PACKAGE)
    if path.suffix != ".py" or not path.is_file() or (not ours and any(map(path.is_relative_to, _LIBRARIES))):
        return None
    digest, statements = _parse(path.read_bytes())
    imports = [found for statement in statements for found in _imported(statement, module)]
    return Source(path.relative_to(PACKAGE.parent).as_posix() if ours else str(path), digest, imports)


@cache
def _parse(source: bytes) -> tuple[str, list[ast.Import | ast.ImportFrom]]:
    """A digest that ignores comments, docstrings, layout and the Python version, and the import statements."""
    words: list[Any] = []
    statements = []
    nodes: list[ast.AST] = [ast.parse(source)]
    while nodes:
        node = nodes.pop()
        if isinstance(node, ast.Import | ast.ImportFrom):
            statements.append(node)
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
        if isinstance(node, ast.JoinedStr):  # some versions of Python end a format with an empty piece
            node.values = [piece for piece in node.values if getattr(piece, "value", None) != ""]
        nodes += ast.iter_child_nodes(node)
        words.append(type(node).__name__)
        for name, value in ast.iter_fields(node):
            if value is not None and value != []:
                items = value if isinstance(value, list) else [value]
                words += [name, len(items), *(item for item in items if not isinstance(item, ast.AST))]
    return _digest(ascii(words).encode()), statements


def _imported(statement: ast.Import | ast.ImportFrom, importer: ModuleType) -> Iterator[ModuleType]:
    """The modules that a statement takes code from. A name that a package only passes on leads to its home."""
    if isinstance(statement, ast.Import):
        yield from filter(None, (_module(alias.name, importer) for alias in statement.names))
        return
    if statement.level and not importer.__package__:
        return
    module = _module(resolve_name("." * statement.level + (statement.module or ""), importer.__package__), importer)
    if module is None:
        return
    for alias in statement.names:
        value = getattr(module, alias.name, None) if hasattr(module, "__path__") else None
        home = value if isinstance(value, ModuleType) else sys.modules.get(getattr(value, "__module__", ""))
        yield home or module


def _module(name: str, importer: ModuleType) -> ModuleType | None:
    """The module of that name, also if the import is inside a function that has not run yet."""
    if name.partition(".")[0] == "imbsvm":
        return import_module(name)
    beside = Path(str(importer.__file__)).with_name(f"{name.removeprefix(f'{importer.__package__}.')}.py")
    if name in sys.modules or not beside.is_file():
        return sys.modules.get(name)
    unloaded = ModuleType(name)
    unloaded.__file__, unloaded.__package__ = str(beside), name.rpartition(".")[0]
    return unloaded


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
