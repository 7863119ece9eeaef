"""Behaviour recorded from mise 2026.9.15 on Linux. The plugins are model-written, and the expectations are mise's.

A case has `lua`, a function's body whose values are compared; or a `hook` and its `context`; or a `request` to install.
`files` go in the plugin's folder, and `routes` on a loopback server. `expect` is "error" if mise failed.
"""

import contextlib
import gzip
import io
import json
import os
import re
import tarfile
import zipfile
from pathlib import Path

import pytest
from support import needs_posix, write_tree

from vfox_sdk import VfoxSdkError, create_workspace, load_plugin, shell
from vfox_sdk.model.text import lua_string

GOLDEN = Path(__file__).parent / "golden"
METADATA = 'PLUGIN = { name = "probe", version = "1.0.0", legacyFilenames = { ".probe-version" } }'
SYSTEM_PATH = "/usr/bin:/bin"
TAR_MODES = {"tar": "w", "gz": "w:gz", "tgz": "w:gz", "xz": "w:xz", "txz": "w:xz"}
# What a case needs of POSIX, by the words that show it.
POSIX_NEEDS = {
    "sh": r"cmd|execute|popen",
    "links that need no privilege": r"symlink",
    "Linux as the system's name": r'linux|"name": "RUNTIME: its fields',
    "`:` between paths": r"repeats and empty entries|with a separator|MISE_ADD_PATH|are tidied",
    "`/` within paths": r"capitals in kebab case",
    "a C library that opens folders and keeps carriage returns": r"io\.open of a folder|keeps a carriage return",
    "file names that differ by letter case": r'"d/b\.txt".*"d/B\.txt"',
}


def recorded_cases():
    for path in sorted(GOLDEN.glob("*.jsonl")):
        for line in filter(None, path.read_text("utf-8").split("\n")):
            case = json.loads(line)
            subject = json.dumps({key: value for key, value in case.items() if key != "routes"})
            marks = [needs_posix(what) for what, words in POSIX_NEEDS.items() if re.search(words, subject)]
            yield pytest.param(case, id=case["name"], marks=marks)


def comparable(outcome):
    """An outcome, less what Windows does its own way: the separators in and between paths, and execute permission."""
    if os.name == "posix":
        return outcome
    if isinstance(outcome, dict) and "files" in outcome:
        outcome = outcome | {"files": sorted(outcome["files"])}
    # JSON and Lua each double a backslash.
    return re.sub(r"(\\\\){1,2}", "/", json.dumps(outcome, sort_keys=True)).replace(";", ":")


def packed(name, members):
    """An archive of the type that `name` ends with. `#!` makes a member executable, and `-> ` a link."""
    buffer, suffix = io.BytesIO(), name.rpartition(".")[2].lower()
    modes = {member: 0o755 if text.startswith("#!") else 0o644 for member, text in members.items()}
    if suffix in ("zip", "jar"):
        with zipfile.ZipFile(buffer, "w") as archive:
            for member, text in members.items():
                info = zipfile.ZipInfo(member)
                info.external_attr = (0o100000 | modes[member]) << 16
                archive.writestr(info, text)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode=TAR_MODES.get(suffix, "w:bz2")) as archive:
        for member, text in members.items():
            info, data = tarfile.TarInfo(member), text.encode()
            if text.startswith("-> "):
                info.type, info.linkname = tarfile.SYMTYPE, text.removeprefix("-> ")
            else:
                info.size, info.mode = len(data), modes[member]
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def responder(path, answers):
    """Gives each of a route's answers in turn, and the last for good."""
    pending = list(answers) if isinstance(answers, list) else [answers]

    def respond(handler):
        answer = pending.pop(0) if len(pending) > 1 else pending[0]
        if answer.get("drop"):
            return
        body, headers = answer.get("body", ""), answer.get("headers", {})
        if answer.get("echo"):
            sent = (f"{name.lower()}: {value}" for name, value in handler.headers.items())
            body = "\n".join([f"{handler.command} {handler.path}", *sent])
        data = packed(path, body) if isinstance(body, dict) else body.encode(answer.get("encoding", "utf-8"))
        data = gzip.compress(data) if headers.get("Content-Encoding") == "gzip" else data
        handler.send_response_only(answer.get("status", 200))
        for name, values in {"Content-Length": str(len(data)), **headers}.items():
            for value in values if isinstance(values, list) else [values]:
                handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(data if handler.command == "GET" else b"")

    return respond


def joined_variables(variables, install_path):
    joined = {}
    for variable in variables:
        joined.setdefault(variable["key"], []).append(variable["value"])
    return {"PATH": f"{install_path}/bin", **{key: ":".join(values) for key, values in joined.items()}}


# What mise lets a user see of each hook's result.
VISIBLE = {
    "Available": lambda result, _: [release["version"] for release in reversed(result)],
    "BackendListVersions": lambda result, _: result["versions"],
    "BackendListTools": lambda result, _: sorted(tool["name"] for tool in result["tools"]),
    "BackendSearchTools": lambda result, _: sorted(tool["name"] for tool in result["tools"]),
    "PreInstall": lambda result, _: result["url"],
    "MiseInstallSatisfied": lambda result, _: result["satisfied"],
    "ParseLegacyFile": lambda result, _: ((result or {}).get("version") or "").split(),
    "MisePath": lambda result, _: result,
    "MiseEnv": lambda result, _: {variable["key"]: variable["value"] for variable in result["env"]},
    "EnvKeys": lambda result, context: joined_variables(result, context["path"]),
    "BackendExecEnv": lambda result, context: joined_variables(result["env_vars"], context["install_path"]),
}


def outcome_of_call(case, folder, env, seen_file):
    hook, context = case.get("hook", "Available"), case.get("context", {})
    with load_plugin(folder, host="mise", env=env, commands=shell) as plugin:
        result = plugin.call(hook, context)
    seen = {"seen": seen_file.read_text()} if seen_file.exists() else {}
    if "lua" in case:
        return seen["seen"]
    return {**seen, "result": VISIBLE[hook](result, context) if hook in VISIBLE else None}


def outcome_of_install(case, folder, env):
    with create_workspace(folder, host="mise", env=env, commands=shell) as workspace:
        sdk = workspace.install(case["request"], case.get("tool"))
        whole = workspace.use(sdk.version, case.get("tool"))
        variables = {variable.key: whole[variable.key] for variable in workspace.variables}
        variables["PATH"] = variables["PATH"].removesuffix(os.pathsep + SYSTEM_PATH)
        paths = (path for path in Path(sdk.path).rglob("*") if path.is_file() or path.is_symlink())
        files = {path.relative_to(sdk.path).as_posix(): os.access(path, os.X_OK) for path in paths}
        files.pop(".mise.checksum", None)
        env = {key: value.replace(sdk.path, "<SDK>") for key, value in variables.items()}
        return {"version": sdk.version, "files": files, "env": env}


@pytest.mark.parametrize("case", list(recorded_cases()))
def test_recorded_case(case, tmp_path, request, monkeypatch):
    # The waits between retries are test_mise_http.py's subject.
    monkeypatch.setattr("vfox_sdk.hosts.mise.http_client._DELAYS", (0.0,))
    root, url = tmp_path.resolve(), "http://127.0.0.1:9"
    folder = root / "data/plugins/probe"
    if "URL" in json.dumps(case):
        server = request.getfixturevalue("server")
        url = server.url
        server.routes |= {path: responder(path, answers) for path, answers in case.get("routes", {}).items()}

    def with_places(value):
        text = json.dumps(value)
        for mark, place in {"<DIR>": folder, "<ROOT>": root, "<URL>": url}.items():
            text = text.replace(mark, json.dumps(str(place))[1:-1])
        return json.loads(text)

    files = {"metadata.lua": METADATA, **case.get("files", {})}
    see, seen_file, directory = (lua_string(str(path)) for path in (GOLDEN / "see.lua", root / "seen", folder))
    files["metadata.lua"] = f'SEE, DIR, URL = dofile({see})({seen_file}), {directory}, "{url}" {files["metadata.lua"]}'
    if "lua" in case:
        files["hooks/available.lua"] = (
            f"local function case(...) {case['lua']}\nend\nfunction PLUGIN:Available() SEE(case()) return {{}} end"
        )
    write_tree(folder, {name: packed(name, text) if isinstance(text, dict) else text for name, text in files.items()})
    legacy_file = {".probe-version": "1.2\n"} if case.get("hook") == "ParseLegacyFile" else {}
    env = {"PATH": SYSTEM_PATH, "HOME": str(root / "home"), "GREETING": "hello"}

    try:
        with contextlib.chdir(write_tree(root / "project", legacy_file)):
            if "request" in case:
                outcome = outcome_of_install(case, folder, env)
            else:
                outcome = outcome_of_call(with_places(case), folder, env, root / "seen")
    except VfoxSdkError as error:
        print(error)
        outcome = "error"
    assert comparable(outcome) == comparable(with_places(case["expect"]))
