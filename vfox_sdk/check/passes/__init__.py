"""Each module has a `find(subject)` that yields the findings of its rules."""
