"""`-k`: select files by their paths, and cases by their names."""

import os
import re
from contextlib import suppress

from ..hosts import find_host
from ..lua.syntax.parser import read_source
from ..model.errors import InputError
from ..model.text import to_bytes, to_text
from ..plugin.folders import report_name
from ..system.cassettes import from_the_start, is_repeatable
from ..system.disk.confinement import ConfinedFiles
from ..system.disk.folders import temporary_folder
from ..system.system import System, discard
from ..system.web.http import Transport, offline
from .execution import FileRun
from .suite import Suite, TestFile

# A file that runs another may leave its cases to that one.
_SIGN_OF_CASES = re.compile(r"\bcases?\s*\(|vfox-sdk\.r|\b(dofile|loadfile)\b|require\W+tests?[./]")


def select(suite: Suite, files: list[TestFile], keyword: str, http: Transport | None) -> list[TestFile]:
    """Each file whose path holds the keyword, whole, and of the others the cases whose names hold it."""
    # In the C locale, the command line gives text that is not ASCII as escaped bytes.
    keyword = to_text(to_bytes(keyword))
    harmless_http = http if http and is_repeatable(http) else offline
    selected = []
    for file in files:
        narrowed = file._replace(keyword=keyword)
        if keyword.casefold() in report_name(file.path, suite.directory).casefold():
            selected.append(file)
        elif _has_selected_case(suite, narrowed, harmless_http):
            selected.append(narrowed)
    if not selected:
        raise InputError(f"no test files have {keyword!r} in their path, or a case with it in its name")
    return selected


def _has_selected_case(suite: Suite, file: TestFile, http: Transport) -> bool:
    """Lua often computes its names, so such a file runs to tell them: confined, in silence, and skipping every case."""
    if file.snapshot:
        return any(file.snapshot.runs(host_name, file.selects) for host_name in suite.host_names)
    source = ""
    with suppress(OSError):
        source = to_text(read_source(file.path))
    if not _SIGN_OF_CASES.search(source):
        return False
    for host_name in suite.host_names:
        with temporary_folder() as scratch:
            files = ConfinedFiles(os.path.join(scratch, "root"))
            system = System(http=from_the_start(http), env={}, files=files, output=discard)
            with FileRun(find_host(host_name), system, suite.directory, selects=lambda name: False) as run:
                has_passed = run.execute(file.path, suite.timeout)
        names = [*run.cases.skipped, *(case.name for case in run.cases.reported)]
        # A file that broke before it got to a case that it spells out must not drop out unseen.
        if any(map(file.selects, names)) or (not has_passed and file.selects(source)):
            return True
    return False
