import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from plumbum import local
from support import KINDS, ROOT, cli, environment, needs_posix, read_tree, write_tree

from vfox_sdk import InputError, create_plugin, load_plugin, replay, run_tests
from vfox_sdk.plugin.settings import read_settings
from vfox_sdk.scaffold.origin import Origin


def workflow(plugin):
    return yaml.safe_load((plugin / ".github" / "workflows" / "test.yml").read_bytes())


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        (KINDS[0], {"repo": "a-b/c.d", "asset_pattern": "tool_{os}_{arch}", "executable": "g++", "name": "My-tool_2"}),
        (KINDS[1], {"index_url": "http://a.test:81/v1/list?all=1&x=%20", "asset_pattern": "tool-{version}.jar"}),
        (KINDS[2], {"index_url": "https://a.test/pub/tool", "asset_pattern": "t+{version}.{arch}-{os}.tar.xz"}),
    ],
)
def test_fixtures_follow_the_answers_and_text_stays_text(tmp_path, kind, data):
    description = "say \"hi\" \\n \\ 'x'\n]] {{ 1 + 1 }} {% raw %} ${{ secrets.X }} <b>é版</b>: #[a](b)\t"
    plugin = create_plugin(tmp_path / "x", template=kind, data={**data, "description": description}).path
    recording = replay(plugin / "tests" / "fixtures" / "recording.json")
    with load_plugin(plugin, os="windows", arch="arm64", env={}, http=recording) as loaded:
        assert len(loaded.available()) == 4
        assert loaded.pre_install("latest").sha256
        assert loaded.metadata.name == data.get("name", "x").lower()
        assert loaded.metadata.description == description
    assert yaml.safe_load((plugin / ".copier-answers.yml").read_bytes())["description"] == description
    assert r"\<b\>é版\</b\>: \#\[a\](b)" in (plugin / "README.md").read_text("utf-8")
    assert "secrets" not in json.dumps(workflow(plugin))


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["--defaults", "--template", "ftp"], "unknown template 'ftp'"),
        (["--defaults", "--data", "name=1x"], "starts with a letter"),
        (["--defaults", "--data", "colour=red"], "no question 'colour'"),
        (["--defaults", "--data", "name"], "KEY=VALUE"),
        (["--data", "name=x"], "no terminal to ask for description"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, args, words):
    done = cli("new", tmp_path / "deep" / "vfox-x", *args)
    assert done.returncode == 1
    assert words in done.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_bad_repository_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="OWNER/NAME"):
        create_plugin(tmp_path / "deep" / "vfox-x", data={"repo": 'a/b"'})
    assert list(tmp_path.iterdir()) == []


def test_the_command_is_split_as_a_shell_would(tmp_path):
    plugin = create_plugin(tmp_path / "x", data={"command": """x -c "print 'é'" a\\b"""}).path
    assert read_settings(str(plugin)).command == ("x", "-c", "print 'é'", "a\\b")
    assert "guess" not in (plugin / "vfox-sdk.toml").read_text("utf-8")


def test_a_bad_folder(tmp_path):
    with pytest.raises(InputError, match="not empty"):
        create_plugin(write_tree(tmp_path, {"mine": "kept"}))
    with pytest.raises(InputError, match="starts with a letter"):
        create_plugin(tmp_path / "7zip")
    with pytest.raises(InputError, match="cannot write"):
        create_plugin(tmp_path / "mine" / "below")
    assert read_tree(tmp_path) == {"mine": b"kept"}


def test_the_name_is_one_that_vfox_finds(tmp_path):
    scaffold = create_plugin(tmp_path / "vfox-MyTool")
    assert scaffold.name == "mytool"
    with load_plugin(scaffold) as plugin:
        assert plugin.metadata.name == "mytool"
    assert "vfox install mytool@latest" in (scaffold.path / "README.md").read_text("utf-8")
    assert 'executable = "MyTool"' in (scaffold.path / "lib" / "config.lua").read_text("utf-8")


def test_threads_leave_the_environment_as_it_was(tmp_path):
    before = local.env["PATH"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: create_plugin(tmp_path / name, template="mise-env"), "abcd"))
    assert local.env["PATH"] == before


def test_an_interrupt_half_way_leaves_nothing(tmp_path, monkeypatch):
    copy, remaining = shutil.copyfile, iter(range(9))
    monkeypatch.setattr(
        shutil, "copyfile", lambda *paths: copy(*paths) if next(remaining, None) is not None else signal_interrupt()
    )

    def signal_interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        create_plugin(tmp_path / "deep" / "x")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("source", "requirement"),
    [
        ("git+https://me:token@host.example/o/sdk.git@v1.2", "git+https://host.example/o/sdk.git@v1.2"),
        ("vfox-sdk @ https://host.example/o/sdk", "git+https://host.example/o/sdk"),
        ("git@github.com:o/sdk.git", "git+https://github.com/o/sdk.git"),
        ("https://host.example/sdk-1-py3-none-any.whl", "https://host.example/sdk-1-py3-none-any.whl"),
        *(
            (source, "")
            for source in ("vfox-sdk", "/a/sdk", "git+file:///a@b", "http://localhost/sdk", "https://a.example/${{x}}")
        ),
    ],
)
def test_which_sources_a_runner_can_reach(source, requirement):
    assert Origin.parse(source).requirement == requirement


@needs_posix("bash")
def test_the_workflow_installs_from_the_source_or_names_the_variable(tmp_path):
    source = "git+https://host.example/o/sdk@0123abc"
    assert create_plugin(tmp_path / "a", sdk_source=source).sdk_source == source
    assert workflow(tmp_path / "a")["env"] == {"VFOX_SDK_SOURCE": source}

    assert "VFOX_SDK_SOURCE" in cli("new", tmp_path / "b", "--defaults", "--sdk-source", tmp_path).stdout
    jobs = workflow(tmp_path / "b")["jobs"]

    def run(job, name):
        script = next(step["run"] for step in jobs[job]["steps"] if step.get("name") == name)
        env = environment(VFOX_SDK_SOURCE="", GITHUB_OUTPUT=tmp_path / "output")
        return subprocess.run(["bash", "-ec", script], cwd=tmp_path / "b", env=env, capture_output=True, text=True)

    unset = run("test", "Install vfox-sdk")
    assert unset.returncode == 1
    assert "repository variable VFOX_SDK_SOURCE" in unset.stdout
    assert "skipped" in run("upstream", "Look for a placeholder").stdout
    assert not (tmp_path / "output").exists()


def test_the_helper(make_plugin):
    test = """local h = dofile((debug.getinfo(1, "S").source:gsub("[^/\\\\]+$", "helper.lua")))
require("vfox.test").load({ http = h.router({ ["https://a.test/"] = "body" }).http })
h.cases(function(case)
    case("diff", function() h.equal({ a = { 1, 2 }, z = "x" }, { a = { 1, 3, { k = 4 } }, z = "y" }) end)
    case("no error", function() h.fails("words", function() end) end)
    case("route", function() require("http").get({ url = "https://b.test/" }) end)
    case("stubs", function() h.commands(0, "out") h.equal(io.popen("x"):read("*a"), "out") end)
    case("stubs end with their case", function() h.fails("disabled", function() io.popen("x") end) end)
end)"""
    helper = (ROOT / "templates" / "plugin" / "tests" / "helper.lua").read_bytes()
    (result,) = run_tests(make_plugin(files={"tests/helper.lua": helper, "tests/a_test.lua": test}))
    diff, no_error, route, *others = (case.failure for case in result.cases)
    assert diff.endswith(
        'a_test.lua:4: value.a[2]: expected 3, got 2\nvalue.a[3]: expected {k = 4}, got nil\nvalue.z: expected "y", got "x"'
    )
    assert no_error.endswith('expected an error with "words", got none')
    assert 'no route for https://b.test/ among {"https://a.test/"}' in route
    assert others == [None, None]
    assert not result.passed
    assert result.line == 4
