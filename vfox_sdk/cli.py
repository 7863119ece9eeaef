"""Serves a checkout, where the command line lives in the top-level `cli/`. In the wheel that folder takes this place."""

from cli import main

__all__ = ["main"]
