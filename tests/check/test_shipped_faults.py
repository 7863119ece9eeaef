"""Model-written plugins with kinds of fault that really shipped, their fixed twins, and sound plugins that look faulty."""

import json
from pathlib import Path

import pytest
from support import write_tree

from vfox_sdk import Response, check_plugin

CASES = {
    case["name"]: case
    for case in map(json.loads, (Path(__file__).parent / "golden" / "faults.jsonl").read_bytes().splitlines())
}
FOUND_BY = {
    "emulated-build-though-native-exists": "emulated-build",
    "unquoted-path-after-download": "unquoted-path",
    "listed-version-has-no-installer": "not-installable",
    "broken-url-on-32-bit": "dead-url",
    "pre-use-drops-suffix": "wrong-version",
    "pre-use-crashes-on-other-version": "hook-error",
    "word-listed-first": "not-a-version",
    "prefix-crashes-pre-install": "undefined-global",
    "undefined-global-in-post-install": "undefined-global",
    "undefined-global-read-as-nil": "undefined-global",
    "mirror-with-trailing-slash": "mirror-slash",
    "empty-list-on-one-processor": "empty-list",
    "crash-after-unrelated-command": "hook-error",
    "empty-list-when-every-source-fails": "empty-on-fault",
    "next-page-ignored": "next-page",
    "unix-command-on-windows": "unix-command",
    "system-name-never-matches": "impossible-platform",
    "exit-status-taken-as-truth": "exit-status",
    "unquoted-path-after-popen": "unquoted-path",
    "unquoted-path-in-inner-shell": "unquoted-path",
    "checksum-lost-on-one-platform": "lost-checksum",
    "env-keys-reads-missing-field": "unknown-field",
    "env-keys-reads-addition": "unknown-field",
}


def check(folder, case, files, **options):
    def upstream(request):
        route = case["routes"].get(request.url, {"status": 404, "body": "Not Found"})
        route = {"body": route} if isinstance(route, str) else route
        return Response(route.get("status", 200), route.get("body", ""), route.get("headers", {}))

    options |= {"offline": True} if case.get("offline") else {"http": upstream, "probe": True}
    return check_plugin(write_tree(folder, files), **options)


@pytest.mark.parametrize("name", FOUND_BY)
def test_the_fault_is_found(tmp_path, name):
    case = CASES[name]
    assert check(tmp_path, case, case["mended"] | case["faulty"], select=FOUND_BY[name]).findings


@pytest.mark.parametrize("name", CASES)
def test_the_sound_plugin_passes(tmp_path, name):
    report = check(tmp_path, CASES[name], CASES[name]["mended"], strict=True)
    assert report.findings == ()
    assert report.passed
