"""The sizes past which input is refused. `docs/limits.md` explains each."""

MIB = 1 << 20

VM_MEMORY = 1024 * MIB
SOURCE_SIZE = 8 * MIB
SOURCE_NESTING = 90
DATA_NESTING = 1024
HTML_NESTING = 2048
BODY_SIZE = 256 * MIB
DOWNLOAD_SIZE = 32 * 1024 * MIB
# A recording keeps only the checksums and the outline of a larger download.
STORED_FILE_SIZE = 64 * 1024
ARCHIVE_SIZE = 32 * 1024 * MIB
ARCHIVE_ENTRIES = 1_000_000


def in_mib(size: int) -> str:
    """A limit as a message names it."""
    return f"{size // MIB:,} MiB"
