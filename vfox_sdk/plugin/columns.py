"""Read the columns of `columns.lua` back into records."""

PART = "plugin/columns"
_SEPARATOR, _ABSENT = "\0", "\1"


def from_columns(columns: dict[str, str]) -> list[dict[str, str]]:
    """The list of records, each with the keys that it had."""
    values = {key: column.split(_SEPARATOR) for key, column in columns.items()}
    records: list[dict[str, str]] = [{} for _ in next(iter(values.values()))]
    for key, column in values.items():
        for record, value in zip(records, column, strict=True):
            if value != _ABSENT:
                record[key] = value
    return records
