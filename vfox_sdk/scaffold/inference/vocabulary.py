"""The words that upstreams use in the names of their files. Each is a pattern for a whole word, in lower case."""

from ...model.platform_words import ARCHITECTURE_WORDS, SYSTEM_WORDS, any_of

# Stands for any system or architecture that no plugin is generated for.
OTHER = "other"
# A build for several architectures.
UNIVERSAL = "universal"
# Names that usually mean 32 bits, and that some upstreams use for 64.
X86, ARM = "x86", "arm"

SYSTEMS = {
    "linux": any_of(SYSTEM_WORDS["linux"]) + r"|(?:many|musl)linux|lin|lnx|ubuntu|debian|alpine|centos|rhel|fedora",
    "darwin": any_of(SYSTEM_WORDS["darwin"]) + "|macx",
    "windows": any_of(SYSTEM_WORDS["windows"]),
    OTHER: r"\w+bsd|dragonfly|solaris|sunos|illumos|aix|android\w*|ios|plan9|haiku|zos|wasi\w*|wasm\w*|emscripten"
    r"|termux|cygwin|redox|fuchsia|ohos|tvos|omnios",
}
ARCHITECTURES = {
    "amd64": any_of(ARCHITECTURE_WORDS["amd64"]) + r"|amd64v1|amd|intel64|64bits?",
    "arm64": any_of(ARCHITECTURE_WORDS["arm64"]) + r"|arm64(?:e|v8|bit)|aarch|armv8[a-z]|m1|silicon",
    UNIVERSAL: r"universal2?|all|fat|noarch|any",
    X86: r"x86",
    ARM: r"arm",
    OTHER: r"i?[3-6]86|ia32|ia64|x32|32bits?|arm(?:v?[5-7]\w*|[hs]f|el|eb|32\w*)|aarch32|\w*eabi(?:hf)?"
    r"|ppc\w*|powerpc\w*|s390x?|mips\w*|riscv\w*|loong\w*|sparc\w*|m68k|hppa|thumb\w*|sh4|e2k|or1k"
    r"|rpi\d?|raspberry\w*|raspbian",
}

# They say nothing about which program a file holds.
FILLERS = r"unknown|pc|none|latest|release|bin|binary|binaries|static|gnu|glibc\d*|libc\d*|musl|w64|exe|v\d*|\d+"

# They mark a file that is not the program, unless they are a part of its name.
NOT_THE_PROGRAM = (
    r"src|sources?|vendor(?:ed)?|debug\w*|dbg\w*|symbols?|syms|pdb|dsym|dwp|profile|sbom|setup|installer|install"
    r"|update|completions?|man|manpages?|docs?|headers?|devel|lib|libs|licen[cs]es?|checksums?|sha\d+(?:sums?)?|md5"
    r"|provenance|attestations?|deb|rpm|apk|pkg|dmg|msi|nupkg|whl"
)

# The endings of downloads, with the best first: both hosts unpack the first five by themselves.
ARCHIVE_ENDINGS = (".tar.gz", ".tgz", ".zip", ".tar.xz", ".tar.bz2")
BARE_ENDINGS = ("", ".exe")
COMPRESSED_ENDINGS = (".gz", ".exe.gz", ".xz", ".bz2", ".zst")
RARE_ARCHIVE_ENDINGS = (".tar", ".txz", ".tbz", ".tbz2", ".tar.zst", ".tzst", ".7z")
RARE_BARE_ENDINGS = (".appimage", ".bin", ".sh", ".bash", ".phar", ".pyz")
ENDINGS = (*ARCHIVE_ENDINGS, *BARE_ENDINGS, *COMPRESSED_ENDINGS, *RARE_ARCHIVE_ENDINGS, *RARE_BARE_ENDINGS)
