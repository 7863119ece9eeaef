"""`new`, `init` and `update`."""

from .adopt import init_plugin
from .create import create_plugin
from .rendering import Scaffold
from .update import update_plugin

__all__ = ["Scaffold", "create_plugin", "init_plugin", "update_plugin"]
