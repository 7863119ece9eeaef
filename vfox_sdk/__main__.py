"""`python -m vfox_sdk` is the `vfox-sdk` command."""

from .cli import main

main()
