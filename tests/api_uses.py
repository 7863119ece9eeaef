"""Uses of the whole public API, for the type checker alone. Nothing runs this file."""

from collections.abc import Mapping
from pathlib import Path
from typing import assert_type

import vfox_sdk as sdk


def http(request: sdk.Request) -> sdk.Response:
    if request.method == "HEAD":
        raise sdk.TransportError("refused")
    return sdk.Response(200, body="text", headers={"a": request.url})


def commands(command: sdk.Command) -> sdk.CommandResult:
    return sdk.CommandResult(0, stdout=command.line)


with sdk.load_plugin(Path("plugin"), os="linux", env={}, http=http, commands=commands, timeout=1) as plugin:
    installed = sdk.Sdk("name", "1", Path("sdk"))
    assert_type(plugin, sdk.Plugin)
    assert_type(plugin.metadata, sdk.Metadata)
    assert_type(plugin.available(), tuple[sdk.Release, ...])
    assert_type(plugin.pre_install("1"), sdk.Package | None)
    assert_type(plugin.env_keys(installed, additions=[installed]), tuple[sdk.EnvVar, ...])
    assert_type(plugin.pre_use("1", installed=[installed], scope="global"), str | None)
    assert_type(plugin.parse_legacy_file(".version"), str | None)
    assert_type(plugin.detect(), tuple[sdk.Sdk, ...])
    assert_type(plugin.fingerprint(installed), Mapping[str, str])
    plugin.pre_use("1", scope="everywhere")  # type: ignore[arg-type]
    plugin.metadata.name = "other"  # type: ignore[misc]

with sdk.load_plugin("plugin", host="mise", trace=print) as plugin:
    plugin.call(sdk.hook_names("mise")[0], plugin.make_context("Available", version="1", fields={"args": []}))
    print(sdk.explain_error(sdk.InputError("wrong"), Path("plugin")))
    assert_type(plugin.pre_install("1", options={"flavour": "slim"}), sdk.Package | None)
    assert_type(plugin.mise_install_satisfied(installed), sdk.InstallStatus)
    assert_type(plugin.backend_list_versions("tool"), tuple[str, ...])
    assert_type(plugin.backend_exec_env("tool", "1", Path("sdk")), tuple[sdk.EnvVar, ...])
    assert_type(plugin.backend_search_tools("query"), tuple[sdk.Tool, ...])
    assert_type(plugin.mise_env(options={"a": 1}), sdk.EnvResult)
    assert_type(plugin.mise_path(config_root=Path("project")), tuple[str, ...])

archive: sdk.Archive = sdk.build_archive("a.zip", {"a": "text", "b": b"bytes"})
router = sdk.Router({"*.zip": archive}).get("*", sdk.Response(500), "body", Path("fixture"), sdk.unreachable)
sdk.load_plugin("plugin", http=sdk.replay("r.json"), commands=sdk.CommandStub({"*": 0}))
with (
    sdk.record("r.json", router) as recording,
    sdk.create_workspace("plugin", http=recording, commands=sdk.shell) as space,
):
    assert_type(space, sdk.Workspace)
    try:
        assert_type(space.install("latest"), sdk.Sdk)
        assert_type(space.use("1"), Mapping[str, str])
        assert_type(space.run(["tool"]).stdout, str)
        sdk.smoke_test(space, "1", ["tool"])
    except sdk.RunError as failed:
        assert_type(failed.status, int | None)
    except sdk.StepError as failed_step:
        assert_type(failed_step.step, str)
    except sdk.LuaError as raised:
        assert_type(raised.line, int | None)
    except sdk.ResultError as wrong:
        assert_type(wrong.path, str)
    except (
        sdk.PluginError,
        sdk.InputError,
        sdk.DeadlineError,
        sdk.LimitError,
        sdk.ArchiveError,
        sdk.UnmatchedError,
    ) as other:
        base: sdk.VfoxSdkError = other

assert_type(sdk.run_tests("plugin", jobs=2, coverage=True, listeners=[print]), sdk.TestReport)
assert_type(sdk.run_mutations("plugin"), sdk.MutationReport)
report: sdk.CheckReport = sdk.check_plugin("plugin", http=http, env=["TOKEN"], mise=True)
assert_type(list(report), list[sdk.Finding])
assert_type(sdk.snapshot_plugin("plugin", replay="upstream.json", tools=["rg"]), sdk.Snapshot)
assert_type(sdk.create_plugin("new", data={"name": "new"}), sdk.Scaffold)
assert_type(sdk.init_plugin("old"), sdk.Scaffold)
assert_type(sdk.update_plugin("new").conflicts, tuple[str, ...])


def listener(event: sdk.Event) -> None:
    if isinstance(event, sdk.FileResult):
        assert_type(event.cases, tuple[sdk.CaseResult, ...])


transport: sdk.Transport = http
listeners: list[sdk.Listener] = [listener, sdk.ConsoleReporter(durations=True)]
for _ in sdk.watch_plugin("plugin", ignored=[Path("junit.xml")]):
    assert_type(sdk.run_tests("plugin", http=transport, listeners=listeners).coverage, sdk.Coverage | None)
    assert_type(sdk.run_mutations("plugin", replay="r.json").score, sdk.Share)

shell: sdk.Commands = commands
with (
    sdk.choose_transport(replay="r.json") as chosen,
    sdk.create_workspace("plugin", http=chosen, commands=shell) as space,
):
    assert_type(space.run(["tool"]), sdk.Output)
    assert_type(space.plugin.metadata.shadow_hints, tuple[sdk.ShadowHint, ...])
assert_type(sdk.Response().headers, sdk.Headers)
assert_type(sdk.snapshot_plugin("plugin", commands=shell).changes, tuple[sdk.Change, ...])
for result in (tested := sdk.run_tests("plugin", coverage=True)):
    assert_type(result.failures, tuple[sdk.Failure, ...])
if tested.coverage:
    assert_type(tested.coverage.files, tuple[sdk.FileCoverage, ...])
assert_type(sdk.smoke_test(space), sdk.SmokeReport)
assert_type(sdk.update_plugin("new"), sdk.Update)
assert_type(sdk.run_mutations("plugin").survivors, tuple[sdk.Mutant, ...])
print(sdk.check_rules(), sdk.RunStarted, sdk.FileStarted)
