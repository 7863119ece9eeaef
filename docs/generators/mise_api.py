"""What mise gives a plugin. A function raises its failure as userdata, unless its note says otherwise."""

from vfox_sdk.hosts.mise.release import VERSION

from .api import Api, Member

_LATER = f"Needs a mise newer than {VERSION}."
_TRIED = "fun(request: vfox.HttpRequest): vfox.HttpResponse?, string?"
_TEST = "fun(text: string, part: string): boolean"

API = Api(
    modules={
        "http": {
            "get": Member(
                "fun(request: vfox.HttpRequest): vfox.HttpResponse", f"Raises. Fails under `pcall` on {VERSION}."
            ),
            "head": Member("fun(request: vfox.HttpRequest): vfox.HttpResponse", "The same, with no body."),
            "download_file": Member("fun(request: vfox.HttpRequest, path: string)", "Raises, on 4xx and 5xx too."),
            "try_get": Member(_TRIED, "Returns a failure as nil and a message."),
            "try_head": Member(_TRIED),
            "try_download_file": Member("fun(request: vfox.HttpRequest, path: string): boolean?, string?"),
        },
        "json": {
            "decode": Member("fun(text: string): any", "Raises. A null is userdata, which is true."),
            "encode": Member("fun(value: any): string", "Raises."),
        },
        "html": {"parse": Member("fun(text: string): vfox.Selection", "Finds only elements that are closed.")},
        "file": {
            "read": Member("fun(path: string): string", "The file must be UTF-8."),
            "exists": Member("fun(path: string): boolean"),
            "stat": Member("fun(path: string): vfox.FileStatus?", "Of a link itself."),
            "list": Member("fun(folder: string): string[]", "Whole paths, sorted."),
            "glob": Member("fun(pattern: string): string[]", "`*`, `?`, `[a-z]` and `**`."),
            "join_path": Member("fun(...: string): string"),
            "move": Member("fun(source: string, target: string)", "Renames, and makes the target's parents."),
            "symlink": Member("fun(target: string, link: string)", "The target stays as given."),
            "mkdir": Member("fun(path: string)", f"Makes the parents too. {_LATER}"),
            "remove": Member(
                "fun(path: string, options?: { recursive: boolean })",
                f"Follows no link. A folder needs `recursive`, and a missing path raises. {_LATER}",
            ),
        },
        "checksum": {
            "digest": Member(
                "fun(path: string, algorithm?: string): string",
                f"In lower-case hex, by `sha256` (the default), `sha512`, `sha1` or `md5`. {_LATER}",
            ),
            "verify": Member(
                "fun(path: string, expected: string): boolean",
                f"Takes `algorithm:hex`, and raises on a mismatch. {_LATER}",
            ),
        },
        "mise.cache": {
            "watch_files": Member("fun(paths: string[])", f"EnvKeys runs again when one changes. {_LATER}"),
            "disable": Member("fun()", f"EnvKeys runs every time. {_LATER}"),
        },
        "archiver": {
            "decompress": Member(
                "fun(archive: string, folder: string, options?: { strip_components: integer })",
                "`.zip`, `.tar.gz`, `.tar.xz` and `.tar.bz2` alone.",
            )
        },
        "log": {
            "trace": Member("fun(...)"),
            "debug": Member("fun(...)"),
            "info": Member("fun(...)", "The least level that is shown by default. `print` is the same."),
            "warn": Member("fun(...)"),
            "error": Member("fun(...)"),
        },
        "cmd": {
            "exec": Member(
                "fun(line: string, options?: vfox.CommandOptions): string",
                "Gives stdout, and raises unless the status is 0. Passing nil for the options crashes mise.",
            ),
            "stream": Member("fun(line: string, options?: vfox.CommandOptions): integer", "Shows the output."),
        },
        "env": {"setenv": Member("fun(name: string, value: string)", "Only `io.popen` sees it.")},
        "semver": {
            "parse": Member("fun(version: string): integer[]", "Each run of digits."),
            "compare": Member("fun(a: string, b: string): integer", "-1, 0 or 1. `1.0.0-rc1` is above `1.0.0`."),
            "sort": Member("fun(versions: string[]): string[]", "A new list, oldest first."),
            "sort_by": Member("fun(items: table[], field: string): table[]"),
        },
        "vfox.strings": {
            "split": Member("fun(text: string, separator: string): string[]"),
            "join": Member("fun(values: any[], separator: string): string"),
            "trim": Member("fun(text: string, suffix: string): string", "Strips that suffix, as often as it repeats."),
            "trim_space": Member("fun(text: string): string"),
            "has_prefix": Member(_TEST),
            "has_suffix": Member(_TEST),
            "contains": Member(_TEST),
        },
        "vfox": {"log": Member("vfox.module.log")},
    },
    aliases={
        "strings": "vfox.strings",
        "vfox.checksum": "checksum",
        "vfox.cmd": "cmd",
        "vfox.env": "env",
        "vfox.semver": "semver",
    },
    classes={
        "HttpRequest": {"url": Member("string"), "headers": Member("table<string, string>?")},
        "HttpResponse": {
            "status_code": Member("integer"),
            "headers": Member("table<string, string>", "Names like `content-type`, with their last value."),
            "body": Member("string", "Decoded by its charset."),
        },
        "Selection": {
            "find": Member("fun(self, selector: string): vfox.Selection", "Searches the first match. Raises on none."),
            "first": Member("fun(self): vfox.Selection"),
            "eq": Member("fun(self, index: integer): vfox.Selection", "Counts from 0."),
            "each": Member("fun(self, visit: fun(index: integer, selection: vfox.Selection))", "Counts from 0."),
            "text": Member("fun(self): string", "The first match's inner markup."),
            "attr": Member("fun(self, name: string): string?"),
        },
        "CommandOptions": {
            "cwd": Member("string?"),
            "env": Member("table<string, string>?", "Adds to the hook's environment."),
            "timeout": Member("number?", "In seconds."),
        },
        "FileStatus": {
            "size": Member("integer"),
            "is_file": Member("boolean"),
            "is_dir": Member("boolean"),
            "is_symlink": Member("boolean"),
            "modified": Member("integer"),
            "accessed": Member("integer"),
            "created": Member("integer?"),
            "mode": Member("string?", "Such as `644`."),
        },
        "Runtime": {
            "osType": Member("string", "`linux`, `darwin` or `windows`."),
            "archType": Member("string", "`amd64`, `arm64`, or Rust's name, such as `x86`."),
            "envType": Member("string?", "`gnu` or `musl` on Linux."),
            "version": Member("string", "Always `0.6.0`."),
            "pluginDirPath": Member("string"),
            "cacheDirPath": Member("string?", f"The plugin's own folder, which may be emptied at any time. {_LATER}"),
        },
    },
    globals={
        "RUNTIME": Member("vfox.Runtime", "Set after `metadata.lua`. Read-only, and an unknown field raises."),
        "OS_TYPE": Member("string"),
        "ARCH_TYPE": Member("string"),
    },
    hooks={
        "Available": "Lists the versions, newest first. `latest` skips prereleases. An unknown field of `ctx` raises.",
        "PreInstall": "Names the download. Every checksum is verified. An unknown field of `ctx` raises.",
        "EnvKeys": "Any repeated key is joined. Without `PATH`, the folder `bin` is added.",
        "PostInstall": "Runs after unpacking, in PreInstall's VM. `rootPath` is the SDK's own folder.",
        "ParseLegacyFile": "An error silently means no version. `getInstalledVersions` gives Available's versions.",
        "PreUninstall": "An error stops the removal.",
        "MiseInstallSatisfied": "If false, an install runs PostInstall again. It may return nil or a boolean.",
        "BackendListVersions": "Lists a tool's versions, **oldest first**.",
        "BackendInstall": "Does the whole install, and returns any table.",
        "BackendExecEnv": "As EnvKeys.",
        "BackendUninstall": "An error stops the removal.",
        "BackendListTools": "Feeds `mise search`.",
        "BackendSearchTools": "Feeds `mise search` when it has a query.",
        "MiseEnv": "The last value of a key wins, and `PATH` is dropped. It may return nil, or the list alone.",
        "MisePath": "Lists the folders to put before `PATH`.",
    },
)
