"""How vfox compares versions."""


def dotted_version(version: str) -> tuple[int, ...]:
    """vfox's sort key for a version: dotted integers, where a part that is none counts as 0."""
    parts = [int(part) if part.isascii() and part.isdigit() and len(part) < 19 else 0 for part in version.split(".")]
    while parts and not parts[-1]:
        parts.pop()
    return tuple(parts)
