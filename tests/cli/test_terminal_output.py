"""What a person sees on a terminal of 80 columns."""

import re

import pytest
from support import LOAD, cli, needs_posix, on_terminal

needs_terminal = needs_posix("a pseudo-terminal")
LONG_ERROR = " ".join(["the upstream has no such file"] * 6)
FAILING_HOOK = f'local message = "{LONG_ERROR}"\nfunction PLUGIN:Available() error(message, 0) end'


def widest(screen):
    return max(map(len, re.sub(r"\x1b\[[0-9;]*m", "", screen).splitlines()))


@needs_terminal
def test_an_error_is_wrapped_on_a_terminal_and_whole_in_a_pipe(make_plugin):
    plugin = make_plugin(FAILING_HOOK)
    screen = on_terminal("plugin", "run", plugin, "Available")
    assert widest(screen) <= 80
    assert LONG_ERROR in " ".join(screen.split())
    assert LONG_ERROR in cli("plugin", "run", plugin, "Available").stderr


@needs_terminal
def test_the_notes_of_init_are_wrapped(make_plugin):
    screen = on_terminal("init", "--defaults", cwd=make_plugin())
    assert "vfox-sdk.toml declares vfox" in screen
    assert widest(screen) <= 80


@pytest.mark.parametrize("group", [[], ["plugin"]], ids=["root", "plugin"])
def test_no_summary_of_a_command_is_cut_off(group):
    commands = cli(*group, "--help", env={"COLUMNS": 80}).stdout.partition("Commands:\n")[2].splitlines()
    assert len(commands) >= 4
    assert [line for line in commands if line.endswith("...") or not line.endswith(".")] == []


@needs_terminal
def test_a_finished_download_leaves_no_bar(make_plugin, server):
    server.routes["/tool.zip"] = bytes(5000)
    download = f'require("http").download_file({{ url = "{server.url}/tool.zip" }}, "tool.zip")'
    plugin = make_plugin(files={"tests/a_test.lua": LOAD + download})
    after_bar = on_terminal("plugin", "test", "--online", cwd=plugin).rpartition("5.0/5.0 kB")[2]
    line_up_and_erase = "\x1b[1A\x1b[2K"
    assert line_up_and_erase in after_bar


@needs_terminal
def test_failures_stand_apart_and_many_passed_cases_are_counted(make_plugin):
    cases = f"""local report = package.loaded["vfox-sdk.reporter"]
        for number = 1, 11 do report("fine " .. number) end
        report("first", "{LONG_ERROR}")
        report("second", "another cause")
        error("first: {LONG_ERROR}\\nsecond: another cause", 0)"""
    screen = on_terminal("plugin", "test", make_plugin(files={"tests/a_test.lua": LOAD + cases}))
    assert "11 cases" in screen
    assert "fine 1" not in screen
    assert "\n\nsecond: " in screen
    assert widest(screen) <= 80


@needs_terminal
def test_the_crashes_of_a_snapshot_are_wrapped(make_plugin):
    plugin = make_plugin("function PLUGIN:PreUninstall(ctx) return ctx.no_such_field.path end")
    screen = on_terminal("plugin", "snapshot", plugin)
    assert "crash: " in screen
    assert widest(screen) <= 80
