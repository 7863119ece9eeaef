"""Find the faults of a plugin: each rule reads its source, and the record of what it did."""
