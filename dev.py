"""Run a program of the development environment, which is set up first if it must be. It needs only Python.

python dev.py vfox-sdk plugin test examples/plugins/sample
python dev.py pytest -n auto
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def set_up() -> None:
    """Install the checkout and its tools, unless that was done for this very pyproject.toml."""
    wanted, installed = (ROOT / "pyproject.toml").read_bytes(), ENVIRONMENT / "installed.toml"
    if installed.exists() and installed.read_bytes() == wanted:
        return
    print(f"Setting up {ENVIRONMENT} ...", file=sys.stderr)
    if not ENVIRONMENT.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    python = PROGRAMS / "python"
    # uv installs the rest several times as fast as pip does.
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv"], check=True)
    subprocess.run([python, "-m", "uv", "pip", "install", "--quiet", "--editable", ".[dev]"], cwd=ROOT, check=True)
    installed.write_bytes(wanted)


def main() -> int | str:
    """The program's exit status, or what kept it from running."""
    if len(sys.argv) < 2:
        return __doc__
    try:
        set_up()
    except subprocess.CalledProcessError:
        return f"The set-up failed. It needs Python 3.11 or newer, with venv; remove {ENVIRONMENT} to start again."
    path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", "")])
    program = shutil.which(sys.argv[1], path=path)
    if program is None:
        return f"There is no program named {sys.argv[1]}."
    try:
        return subprocess.call([program, *sys.argv[2:]], env={**os.environ, "PATH": path})
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
