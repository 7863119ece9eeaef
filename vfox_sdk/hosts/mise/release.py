"""The release of mise that is reproduced, and what later ones have added. The latter is known from mise's source."""

VERSION = "2026.9.15"
# For each message about what mise lacks or refuses, since another release may not.
RELEASE = f"mise {VERSION}"

# The part behind each later module. A plugin's own file of that name comes first, as it does on `VERSION`.
LATER_MODULES = {
    "checksum": "hosts/mise/modules/checksum",
    "vfox.checksum": "hosts/mise/modules/checksum",
    "mise.cache": "hosts/mise/modules/cache",
}
LATER_MEMBERS = ("file.mkdir", "file.remove", "RUNTIME.cacheDirPath")
