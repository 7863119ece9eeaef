"""The folders and files of a plugin that hold none of its own source."""

# These two are at its top.
TEST_FOLDERS = ("tests", "test", "spec")
TYPES_FOLDER = "types"
# How the name of a test ends, wherever it lies.
TEST_FILE_ENDINGS = ("_test.lua", ".test.lua", "_spec.lua", ".spec.lua")
# vfox's plugin template describes `RUNTIME` to editors in this file, and no host loads it.
EDITOR_HINTS_FILE = "Injection.lua"
# The data of a snapshot.
CASES_FILE = "tests/snapshot/cases.json"
RECORDING_FILE = "tests/snapshot/recording.json"
