"""What one host has and another lacks, by the names that source uses for it."""

# Only mise has `envType` and `cacheDirPath`. On vfox they are nil, which is how plugins tell the two apart.
RUNTIME_FIELDS = ("osType", "archType", "envType", "version", "pluginDirPath", "cacheDirPath")
# Later versions of Lua have these, and neither host does. Each comes with what to use in its place.
LATER_LUA = {
    "table.unpack": "unpack",
    "table.pack": "{ n = select('#', ...), ... }",
    "table.move": "a loop",
    "rawlen": "#",
    "math.type": "type",
    "math.tointeger": "math.floor",
    "package.searchpath": "io.open",
    **dict.fromkeys(("utf8", "bit32", "bit", "string.pack", "string.unpack"), "string.byte and arithmetic"),
}
# vfox has these, and mise does not.
ONLY_ON_VFOX = {
    "debug": "RUNTIME.pluginDirPath for the plugin's folder, or test `if debug then` first",
    "os.setenv": 'require("env").setenv',
    "printTable": "print",
    "VFOX_NAVIGATOR": "a User-Agent of your own, or none",
    "vfox.strings.fields": 'gmatch("%S+")',
    "vfox.strings.trim_prefix": "has_prefix and sub",
    "vfox.strings.trim_suffix": "has_suffix and sub",
}
# The modules of one host, and what the other has in their place.
VFOX_MODULES = {"fs": "file", "vfox.archiver": "archiver"}
MISE_MODULES = {
    "checksum": "the `sha256` of PreInstall's result",
    "mise.cache": '`pcall(require, "mise.cache")`',
    "cmd": "os.execute or io.popen",
    "env": "os.getenv",
    "file": "fs and io",
    "log": "print",
    "semver": "code of your own",
    "strings": "vfox.strings",
    "archiver": "vfox.archiver",
}
