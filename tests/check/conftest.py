import pytest
from faulty import SOUND, upstream
from support import write_tree

from vfox_sdk import check_plugin


@pytest.fixture
def plugin(tmp_path):
    """Writes the sound plugin with some changes, and gives its folder."""
    return lambda changes: write_tree(tmp_path / "plugin", SOUND | changes)


@pytest.fixture
def check(plugin):
    """Checks the sound plugin with some changes, against a stand-in upstream."""
    return lambda changes, **options: check_plugin(plugin(changes), **{"http": upstream(), **options})
