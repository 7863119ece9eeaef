"""What a fitted or an adopted plugin gets: how much, in which style, and what its workflow runs."""

import shlex
import shutil
import subprocess

import pytest
import yaml
from fake_github import FakeGitHub
from support import ROOT, SAMPLE, cli, needs, read_tree, write_tree

from vfox_sdk import create_plugin, init_plugin, load_plugin, run_tests
from vfox_sdk.plugin.settings import read_settings

MAINTAINED = b"-- `vfox-sdk update` maintains this file"
# The settings of jdx/mise-tool-plugin-template that bear on these files.
STYLUA = "stylua --check --no-editorconfig --column-width 120 --indent-type Spaces --indent-width 4 --call-parentheses Always"
LUACHECK = "luacheck --no-config --std lua51 --globals PLUGIN --ignore 631 212 --allow-defined-top --"


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    github = FakeGitHub("acme/demo").publish("v1.0.0", checksums="checksums.txt")
    return create_plugin(tmp_path_factory.mktemp("new") / "vfox-demo", upstream="acme/demo", http=github)


@pytest.fixture(scope="module")
def adopted(tmp_path_factory):
    plugin = tmp_path_factory.mktemp("init") / "vfox-demo"
    shutil.copytree(SAMPLE, plugin, ignore=shutil.ignore_patterns("tests"))
    settings = 'hosts = ["vfox", "mise"]\nplatforms = ["linux/amd64", "linux/arm64", "darwin/amd64"]\n'
    return init_plugin(write_tree(plugin, {"vfox-sdk.toml": settings}))


@pytest.fixture(params=["fitted", "adopted"])
def scaffold(request):
    return request.getfixturevalue(request.param)


def workflow(scaffold):
    return yaml.safe_load((scaffold.path / ".github" / "workflows" / "test.yml").read_bytes())


def commands(job):
    return [step["run"] for step in job["steps"] if "run" in step]


@pytest.fixture
def demanding(tmp_path, monkeypatch):
    """Fitted to an upstream that needs most of the library. The snapshot has no Lua, and so is left out."""
    monkeypatch.setattr("vfox_sdk.scaffold.first_snapshot.take_first_snapshot", lambda *_: [])
    systems = {"linux": ".tar.zst", "linux-musl": ".tar.zst", "darwin": ".tar.zst", "windows": ".exe.gz"}
    names = [f"demo-{system}-{arch}{ending}" for system, ending in systems.items() for arch in ("amd64", "arm64")]
    github = FakeGitHub("acme/demo").publish("v2.0", names, checksums="checksums.txt")
    for minor in range(950, 0, -1):
        github.publish(f"v1.{minor}", ["demo_linux_amd64"])
    return create_plugin(tmp_path / "vfox-demo", upstream="acme/demo", http=github)


@pytest.mark.parametrize("plugin", ["fitted", "demanding"])
def test_a_fitted_plugin_is_small(request, plugin):
    files = read_tree(request.getfixturevalue(plugin).path)
    lua = [content for name, content in files.items() if name.endswith(".lua") and not name.startswith("types/")]
    assert len(files) <= 30
    assert sum(content.count(b"\n") for content in lua) <= 1300


@pytest.mark.parametrize("word", ["powershell", "zstd", "tar.exe"])
def test_it_has_no_code_for_files_that_its_upstream_lacks(fitted, word):
    assert word not in (fitted.path / "lib" / "program.lua").read_text("utf-8")


def test_it_names_the_lowest_vfox(fitted):
    with load_plugin(fitted, host="vfox") as plugin:
        assert plugin.metadata.min_runtime_version == "1.0.0"


@pytest.mark.parametrize("words", ["vfox takes only an exact version", "idiomatic_version_file_enable_tools demo"])
def test_its_readme_says_what_each_host_does_with_a_version_file(fitted, words):
    assert words in (fitted.path / "README.md").read_text("utf-8")


def test_coverage_measures_the_owners_code_alone(fitted):
    maintained = {name for name, content in read_tree(fitted.path).items() if content.startswith(MAINTAINED)}
    assert {name for name in fitted.written if name.startswith("lib/")} - maintained == {"lib/config.lua"}
    assert set(read_settings(str(fitted.path)).exclude) == maintained
    assert run_tests(fitted, coverage=True).coverage.lines.percent == 100


@needs("stylua")
@needs("luacheck")
@pytest.mark.parametrize("linter", [STYLUA, LUACHECK], ids=["stylua", "luacheck"])
def test_the_linters_of_mises_template_accept_each_file(scaffold, linter):
    # One at a time, as a pre-commit hook may give them: luacheck would share the types' globals.
    for name in (name for name in scaffold.written if name.endswith(".lua")):
        done = subprocess.run([*linter.split(), name], cwd=scaffold.path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


@needs("actionlint")
def test_actionlint_accepts_the_workflows(scaffold):
    files = (scaffold.path / ".github" / "workflows").iterdir()
    done = subprocess.run(["actionlint", *files], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_workflow_checks_against_the_recording_and_hides_no_failure(scaffold):
    jobs = workflow(scaffold)["jobs"]
    assert "vfox-sdk plugin check . --replay tests/snapshot/recording.json" in commands(jobs["test"])
    assert "continue-on-error" not in yaml.safe_dump(jobs)


def test_the_workflow_runs_once_for_a_pull_request(scaffold):
    # YAML reads the key `on` as true.
    assert workflow(scaffold)[True]["push"] == {"branches": ["main", "master"]}


def test_the_workflow_installs_on_each_real_host_for_each_change(scaffold):
    live = workflow(scaffold)["jobs"]["live"]
    assert "if" not in live
    assert live["strategy"]["matrix"]["host"] == ["vfox", "mise"]
    assert "vfox-sdk plugin smoke . --real-host --host ${{ matrix.host }}" in commands(live)


@pytest.mark.parametrize("job", ["test", "live"])
def test_the_workflow_runs_on_the_declared_platforms_alone(adopted, job):
    assert workflow(adopted)["jobs"][job]["strategy"]["matrix"]["os"] == ["ubuntu-latest", "macos-15-intel"]


def test_the_next_steps_run_the_command_that_ci_runs(fitted):
    assert read_settings(str(fitted.path)).command == ("demo", "--version")
    assert "It is a guess" in (fitted.path / "vfox-sdk.toml").read_text("utf-8")
    assert "`demo --version`" in fitted.next_steps[fitted.next_steps.index("vfox-sdk plugin smoke") - 1]


def test_the_pre_commit_hook_passes_a_fitted_plugin(fitted):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    assert cli(*shlex.split(hook["entry"])[1:], cwd=fitted.path).returncode == 0
