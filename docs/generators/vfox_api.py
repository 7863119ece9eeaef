"""What vfox gives a plugin."""

from .api import Api, Member

_RESPONSE = "vfox.HttpResponse?, string?"
_TEST = "fun(text: string, part: string): boolean"

API = Api(
    modules={
        "http": {
            "get": Member(f"fun(request: vfox.HttpRequest): {_RESPONSE}", "Returns a failure as nil and a message."),
            "head": Member(f"fun(request: vfox.HttpRequest): {_RESPONSE}", "The same, with no body."),
            "download_file": Member(
                "fun(request: vfox.HttpRequest, path: string): string?", "Returns the error. Only status 404 is one."
            ),
        },
        "json": {
            "decode": Member("fun(text: string): any, string?", "Returns the error. A null is dropped."),
            "encode": Member("fun(value: any): string, string?", "Returns the error."),
        },
        "html": {"parse": Member("fun(text: string): vfox.Selection", "Parses as a browser does. Call `find` on it.")},
        "fs": {
            "copy": Member("fun(source: string, target: string): true", "A file or a folder. Raises."),
            "move": Member("fun(source: string, target: string): true", "Moves into a folder that exists. Raises."),
            "remove": Member("fun(path: string): true", "With all that it holds. Raises."),
            "symlink": Member("fun(target: string, link: string): true", "The target is made absolute. Raises."),
        },
        "vfox.strings": {
            "split": Member("fun(text: string, separator?: string): string[]"),
            "fields": Member("fun(text: string): string[]", "Splits at white space."),
            "join": Member("fun(values: any[], separator: string): string"),
            "trim": Member("fun(text: string, cutset: string): string", "Strips those characters from both ends."),
            "trim_space": Member("fun(text: string): string"),
            "trim_prefix": Member("fun(text: string, prefix: string): string"),
            "trim_suffix": Member("fun(text: string, suffix: string): string"),
            "has_prefix": Member(_TEST),
            "has_suffix": Member(_TEST),
            "contains": Member(_TEST),
        },
        "vfox.archiver": {
            "decompress": Member(
                "fun(archive: string, folder: string): string?", "Returns the error. Strips the first folder."
            )
        },
    },
    aliases={},
    classes={
        "HttpRequest": {"url": Member("string"), "headers": Member("table<string, string>?")},
        "HttpResponse": {
            "status_code": Member("integer"),
            "headers": Member("table<string, string>", "Names like `Content-Type`, with their first value."),
            "content_length": Member("integer", "-1 when unknown."),
            "body": Member("string"),
        },
        "Selection": {
            "find": Member("fun(self, selector: string): vfox.Selection", "Searches every match."),
            "first": Member("fun(self): vfox.Selection"),
            "last": Member("fun(self): vfox.Selection"),
            "eq": Member("fun(self, index: integer): vfox.Selection", "Counts from 0."),
            "each": Member("fun(self, visit: fun(index: integer, selection: vfox.Selection))", "Counts from 1."),
            "text": Member("fun(self): string", "The text of every match."),
            "html": Member("fun(self): string", "The first match's inner markup."),
            "attr": Member("fun(self, name: string): string?"),
        },
        "Runtime": {
            "osType": Member("string", "`linux`, `darwin` or `windows`."),
            "archType": Member("string", "`amd64`, `arm64`, `386` or `arm`."),
            "version": Member("string", "vfox's version."),
            "pluginDirPath": Member("string"),
        },
    },
    globals={
        "RUNTIME": Member("vfox.Runtime", "Set once the plugin has loaded, so read it inside a hook."),
        "OS_TYPE": Member("string"),
        "ARCH_TYPE": Member("string"),
        "VFOX_NAVIGATOR": Member("{ userAgent: string }"),
        "printTable": Member("fun(value: table)"),
    },
    hooks={
        "Available": "Lists the versions, newest first. `latest` is the first.",
        "PreInstall": "Names the download. The first of `sha256`, `md5`, `sha1` and `sha512` is verified.",
        "EnvKeys": "Runs for each new shell. `PATH` entries add up; for another key the last wins.",
        "PostInstall": "Runs after unpacking. `rootPath` holds the folders of the SDK and its additions.",
        "PreUse": "May pick another installed version.",
        "ParseLegacyFile": "Reads one of `legacyFilenames`. Call `ctx.getInstalledVersions()` with a dot.",
        "PreUninstall": "An error stops the removal.",
        "Detect": "Lists the versions that were installed by other means.",
        "Fingerprint": "Gives facts about an installed version.",
    },
)
