"""A recording as JSON, which `docs/recordings.md` describes. Keys with nothing to say are left out."""

import base64
import re
from collections.abc import Iterator, Mapping
from typing import Any

from attrs import asdict, field, frozen

from ...model import limits
from ...model.errors import InputError
from ...model.platform import parse_platform
from ...model.text import to_bytes, to_text
from .outline_text import OutlineReader, OutlineWriter
from .steps import Changes, Content, Exchange, Package, Run, Step, Unpacked

FORMAT = 2
# The fields of a command: those that are stored as lists of lines, and the rest.
_STREAMS = ("stdin", "stdout", "stderr")
_AS_THEY_ARE = ("line", "hook", "cwd", "env", "status", "timed_out", "start_error")


@frozen
class _Content:
    size: int = -1
    text: list[str] = field(factory=list)
    base64: str = ""
    package: str = ""


@frozen
class _Step:
    line: str
    hook: str = ""
    cwd: str = ""
    env: dict[str, str] = field(factory=dict)
    stdin: list[str] = field(factory=list)
    status: int = 0
    stdout: list[str] = field(factory=list)
    stderr: list[str] = field(factory=list)
    timed_out: bool = False
    start_error: str = ""
    files: dict[str, Any] = field(factory=dict)
    contents: dict[str, _Content] = field(factory=dict)


@frozen
class _Run:
    platform: str
    commands: list[_Step] = field(factory=list)


@frozen
class _Unpacked:
    error: str = ""
    files: dict[str, Any] = field(factory=dict)
    contents: dict[str, _Content] = field(factory=dict)
    is_archive: bool = True


@frozen
class _Package:
    digests: dict[str, str] = field(factory=dict)
    contents: dict[str, _Content] = field(factory=dict)
    unpacked: dict[str, _Unpacked] = field(factory=dict)


def _lines(text: str) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _plain(value: Any) -> Any:
    """Plain data, less the fields that have their default."""
    if type(value) is list:
        return value if value and type(value[0]) is str else [_plain(each) for each in value]
    if type(value) is dict:
        return {key: _plain(each) for key, each in value.items()}
    if type(value) not in _DEFAULTS:
        return value
    defaults = _DEFAULTS[type(value)]
    return {key: _plain(each) for key, each in asdict(value, recurse=False).items() if each != defaults[key]}


_DEFAULTS = {
    type(empty): asdict(empty)
    for empty in (Exchange("", ""), _Content(), _Step("\0"), _Run(""), _Unpacked(), _Package())
}


def to_document(
    exchanges: tuple[Exchange, ...],
    runs: tuple[Run, ...],
    packages: Mapping[str, Package],
    variables: Mapping[str, str],
) -> Any:
    """Plain data for `outline_text.dumps`."""
    outlines = OutlineWriter(folder for changes in _all_changes(runs, packages) for folder in changes.files.values())

    def changes(each: Changes) -> dict[str, Any]:
        files = {top: outlines.write(folder) for top, folder in sorted(each.files.items())}
        return {"files": files, "contents": _write_contents(each.contents)}

    def step(each: Step) -> _Step:
        texts: dict[str, Any] = {name: _lines(getattr(each, name)) for name in _STREAMS}
        return _Step(**{name: getattr(each, name) for name in _AS_THEY_ARE}, **texts, **changes(each.changes))

    def unpacked(each: Unpacked) -> _Unpacked:
        if each.changes:
            return _Unpacked(**changes(each.changes))
        return _Unpacked(each.error, is_archive=bool(each.error))

    def package(each: Package) -> _Package:
        digests = {name: digest for name, digest in each.digests.items() if name != "sha256"}
        ways = {way: unpacked(result) for way, result in sorted(each.unpacked.items())}
        return _Package(digests, _write_contents(each.contents), ways)

    rest = {
        "variables": dict(variables),
        "runs": [_Run(str(run.platform), [step(each) for each in run.steps]) for run in runs],
        "packages": {sha256: package(each) for sha256, each in sorted(packages.items())},
        "folders": dict(sorted(outlines.shared.items())),
    }
    return _plain({"format": FORMAT, "exchanges": list(exchanges), **{key: each for key, each in rest.items() if each}})


def _all_changes(runs: tuple[Run, ...], packages: Mapping[str, Package]) -> Iterator[Changes]:
    yield from (step.changes for run in runs for step in run.steps)
    yield from (each.changes for package in packages.values() for each in package.unpacked.values() if each.changes)


def _write_contents(contents: Mapping[str, Content]) -> dict[str, _Content]:
    def entry(content: Content) -> _Content:
        size = -1 if content.size is None else content.size
        if re.search("[\0\udc80-\udcff]", content.text):
            return _Content(size, [], base64.b64encode(to_bytes(content.text)).decode(), content.package)
        return _Content(size, _lines(content.text), "", content.package)

    return {path: entry(content) for path, content in sorted(contents.items())}


def from_document(
    data: Mapping[str, Any],
) -> tuple[tuple[Exchange, ...], tuple[Run, ...], dict[str, Package], dict[str, str]]:
    """The exchanges, runs, packages and variables, in either format. A `ValueError` says what is wrong with it."""
    structure = _Structurer(data)
    exchanges = tuple(structure("exchanges", list[Exchange]))
    outlines = OutlineReader(structure("folders", dict[str, Any]))

    def changes(each: _Step | _Unpacked) -> Changes:
        return Changes({top: outlines.read(entry) for top, entry in each.files.items()}, _read_contents(each.contents))

    def step(each: _Step) -> Step:
        texts: dict[str, Any] = {name: "".join(getattr(each, name)) for name in _STREAMS}
        return Step(**{name: getattr(each, name) for name in _AS_THEY_ARE}, **texts, changes=changes(each))

    def unpacked(each: _Unpacked) -> Unpacked:
        return Unpacked(changes(each) if each.is_archive and not each.error else None, each.error)

    def package(sha256: str, each: _Package) -> Package:
        ways = {way: unpacked(result) for way, result in each.unpacked.items()}
        return Package({**each.digests, "sha256": sha256}, _read_contents(each.contents), ways)

    try:
        runs = tuple(
            Run(parse_platform(run.platform), tuple(map(step, run.commands))) for run in structure("runs", list[_Run])
        )
    except InputError as error:
        raise ValueError(str(error)) from None
    packages = {sha256: package(sha256, each) for sha256, each in structure("packages", dict[str, _Package]).items()}
    return exchanges, runs, packages, structure("variables", dict[str, str])


def _read_contents(entries: Mapping[str, _Content]) -> dict[str, Content]:
    def content(entry: _Content) -> Content:
        if not -1 <= entry.size <= limits.DOWNLOAD_SIZE:
            raise ValueError(f"a file has the impossible size {entry.size}")
        text = "".join(entry.text) + to_text(base64.b64decode(entry.base64, validate=True))
        return Content(text, None if entry.size < 0 else entry.size, entry.package)

    return {path: content(entry) for path, entry in entries.items()}


class _Structurer:
    """Reads one key of a document, with no conversion between kinds of value."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        import cattrs

        def exactly(value: Any, kind: type) -> Any:
            if type(value) is not kind:
                raise TypeError
            return value

        def texts(value: Any, _: Any) -> list[str]:
            """One text stands for a list of it. cattrs would also take an object, for the list of its keys."""
            return [exactly(item, str) for item in (value if type(value) is list else [value])]

        def header_values(value: Any, kind: Any) -> Any:
            return value if type(value) is str else texts(value, kind)

        self._data = data
        self._converter = cattrs.Converter(forbid_extra_keys=True)
        for kind in (str, int, bool):
            self._converter.register_structure_hook(kind, exactly)
        self._converter.register_structure_hook_func(lambda kind: kind == list[str], texts)
        self._converter.register_structure_hook(str | list[str], header_values)

    def __call__(self, key: str, kind: Any) -> Any:
        import cattrs

        empty = kind()
        if type(value := self._data.get(key, empty)) is not type(empty):
            raise ValueError(f'"{key}" must be {"a list" if empty == [] else "an object"}')
        try:
            return value and self._converter.structure(value, kind)
        except cattrs.BaseValidationError as error:
            raise ValueError(cattrs.transform_error(error, key)[0]) from None
        except (AttributeError, TypeError):
            raise ValueError(f'"{key}" has a value of the wrong kind') from None
