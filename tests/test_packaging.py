"""The built wheel, installed outside the checkout."""

import shutil
import subprocess
import sys
import zipfile

import pytest
from support import KINDS, ROOT, cli, environment


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=ROOT,
        env=environment(),
        check=True,
    )
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site")
    return folder / "site"


def test_the_wheel_holds_one_package_that_runs_the_sample(installed, tmp_path):
    assert [path.name for path in installed.iterdir() if not path.name.endswith("-info")] == ["vfox_sdk"]
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": installed}}
    assert cli(
        "-c", "import vfox_sdk.cli as c; print(c.__file__)", command=[sys.executable], **options
    ).stdout.startswith(str(installed))
    assert cli("plugin", "test", "examples/plugins/sample", **options).returncode == 0
    assert cli("examples/drive_sample.py", command=[sys.executable], **options).returncode == 0


@pytest.mark.parametrize("kind", KINDS)
def test_a_new_plugin_from_the_wheel_passes(installed, tmp_path, kind):
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": installed}}
    assert "Next steps" in cli("new", "vfox-demo", "--template", kind, "--defaults", **options).stdout
    assert cli("plugin", "test", "vfox-demo", **options).returncode == 0
    assert (tmp_path / "vfox-demo" / ".github" / "workflows" / "test.yml").exists()
