dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))

-- Bytes, and the types of arguments
same("97,98,99", ("abc"):byte())
same("", ("abc"):byte(0))
same("A", string.char(321))
same("cba", ("abc"):reverse())
fails("number expected", string.sub, "abc", "1")
fails("number expected", string.rep, "abc", "2")
fails("string.dump", string.dump, print)

-- Searching
same("1,0", ("abc"):find("", 3))
same("3,3", ("abc"):find("c", -1, true))
fails("slice bounds", string.find, "abc", "c", 9, true)
same("c", ("abc"):match(".", -1))
same("g", ("g"):match("%g"))
same("*a", ("*a"):match("*a"))
same("a]", ("a]"):match("[]a]+"))
fails("capture", string.match, "a", "(a")
fails("')'", string.match, "a", "a)")
fails("capture index", string.match, "a", "%0")
same("aa", ("baab"):match("((a)%2)"):sub(1))

-- Replacing
same("a%,1", ("ab"):gsub("b", "%"))
same("xbx,2", ("aba"):gsub("a", "x", 0))
same("xbx,2", ("aba"):gsub("a", "x", -1))
same("b", (("ab"):gsub("a", { a = true })))
same("0.30000000000000004b", (("ab"):gsub("a", function()
    return 0.1 + 0.2
end)))

-- `gmatch`
local function all(subject, pattern)
    local found = {}
    for a, b in subject:gmatch(pattern) do
        found[#found + 1] = a .. (b or "")
    end
    return table.concat(found, " ")
end
same("a1 b2", all("a=1, b=2", "(%w)=(%w)"))
same("1 3", all(("."):rep(300) .. "id=1 id=x id=3", "id=(%d)"))
same("ab abb a", all(("."):rep(300) .. "ab abb a", "ab*"))
same("1 2", all("1.2", "%d"))
same("1 2", all("1.2", "%d"))
local pairs_of_digits = ""
for outer in ("1.2"):gmatch("%d") do
    pairs_of_digits = pairs_of_digits .. outer .. all("1.2", "%d")
end
same("11 221 2", pairs_of_digits)
fails("userdata expected", (("a"):gmatch("a")))
fails("userdata expected", (("a"):gmatch("(a)()")))

-- Past some fifty patterns, plain ones take a shorter way.
for i = 1, 80 do
    same("1", (("1." .. i):find("^1%." .. i .. "$")))
    same("nil", ("1x" .. i):find("^1%." .. i))
end

-- `string.format` is Go's.
local format = string.format
same("0", format("%d", "abc"))
same("1.5", format("%d", "1.5"))
same("  é", format("%3s", "é"))
same("6869", format("%x", "hi"))
same("é", format("%c", 233))
same("+5", format("%+d", 5))
same("-0005", format("%05d", -5))
same("ff", format("%x", 255))
same("101", format("%b", 5))
same("17", format("%o", 15))
same("1e+21", format("%g", 1e21))
same("1e+08", format("%g", 1e8))
same("0.25", format("%v", 0.25))
same("5.000000e+00", format("%e", 5))
same("+Inf", format("%f", 1 / 0))
same("3.14", format("%.3g", 3.14159))
same("2.50", format("%.2f", 2.5))
same("007", format("%03d", 7))
same("0", format("%s", -0))
same([["\x01\xff\u00a0"]], format("%q", "\1\255\194\160"))
same("100%!(NOVERB)", format("100%"))
same("%!z(int64=1)", format("%z", 1))
same("%!f(string=a)", format("%f", "a"))
same("%1%!(EXTRA lua.LNumber=2)", format("%%%s", 1, 2))
same("b a", format("%[2]s %[1]s", "a", "b"))
same("%!d(lua.LBool=true)", format("%d", true))
same("true", format("%t", true))
same("&{}", format("%d", nil))
assert(format(
    "%s",
    setmetatable({}, {
        __tostring = function()
            return "unused"
        end,
    })
):find("^table: 0x"))

-- Numbers as text, and text as numbers
same("1.2345675e+06", 1234567.5)
same("1e+20", 1e20)
same("9.223372036854776e+18", 2 ^ 63)
same("100000000000000", 1e14 .. "")
same("8", 0010)
same("10", 010)
same("16", 0x10)
same("0.5", loadstring("return .5")())
same("nil", tonumber("1_0"))
same("1.5", tonumber("0x1.8p0"))
same("nil", tonumber("1.0e999"))
same("-255", tonumber("-ff", 16))
same("nil", tonumber("99999999999999999999"))

-- A letter changes its case only into one other letter.
same("ß", ("ß"):upper())
same("i", ("İ"):lower())

-- A backslash continues a string on the next line.
same(
    "a\nb",
    "a\
b"
)

-- `math`
same("3", math.log10(100) + 1)
same("1.7976931348623157e+308", math.huge)
same("2", math.mod(-1, 3))
same("0", math.log(1, 10))

-- Modules
local strings, json = require("vfox.strings"), require("json")
strings.split("1.2", ".")[1] = "changed"
same("1", strings.split("1.2", ".")[1])
same("1.2", strings.split("1.2", "-")[1])
same("a,b", unpack(strings.fields(" a\tb ")))
local shared = {}
assert(select(2, json.encode({ shared, shared })):find("recursively nested"))
same("[0.000001,100000000000000000000,-1.5]", json.encode({ 1e-6, 1e20, -1.5 }))
assert(select(2, json.encode({ [true] = 1 })):find("invalid key types"))
same("\\u00e9é", json.decode([["\\u00e9\u00e9"]]))
same("1", #json.decode('{"a":[ null , {"b":[null]}]}').a)
same("nil,unexpected end of JSON input", json.decode("[1"))
same("nil,invalid character '<' looking for beginning of value", json.decode("<html>"))
