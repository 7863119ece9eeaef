"""Serves a checkout, where the commands live in the top-level `cli/`. In the wheel, that folder goes here."""

from cli import main

__all__ = ["main"]
