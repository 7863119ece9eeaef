"""The folders at the top of a plugin that hold none of its own source."""

TEST_FOLDERS = ("tests", "test", "spec")
TYPES_FOLDER = "types"
