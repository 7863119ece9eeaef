"""What a call's last name tells about vfox's library."""

# No recursion runs through these, unless by a metamethod. `pcall` and `sort` are not here, since they call back.
SELF_CONTAINED = frozenset(
    """
    assert collectgarbage error getfenv getmetatable ipairs loadfile loadstring newproxy next pairs print printTable
    rawequal rawget rawset require select setfenv setmetatable tonumber tostring type unpack loadlib seeall
    byte char dump find format gfind gmatch len lower match rep reverse sub upper
    concat getn insert maxn remove
    abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp ldexp log log10 max min mod modf pow rad random
    randomseed sin sinh sqrt tan tanh
    clock date difftime execute exit getenv rename setenv setlocale time tmpname
    close flush input lines open output popen read seek setvbuf tmpfile write
    create running status wrap yield
    getinfo getlocal getupvalue setlocal setupvalue traceback
    decode encode parse attr eq first html last text copy move symlink decompress
    contains fields has_prefix has_suffix join split trim trim_prefix trim_space trim_suffix
    """.split()
)
