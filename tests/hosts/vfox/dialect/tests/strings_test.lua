dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))

same("97,98,99", ("abc"):byte())
same("", ("abc"):byte(0))
same("A,cba", string.char(321), ("abc"):reverse())
fails("number expected", string.sub, "abc", "1")
fails("number expected", string.rep, "abc", "2")
fails("string.dump", string.dump, print)
same("1,0", ("abc"):find("", 3))
same("3,3", ("abc"):find("c", -1, true))
fails("slice bounds", string.find, "abc", "c", 9, true)
same("c", ("abc"):match(".", -1))
same("g,*a", ("g"):match("%g"), ("*a"):match("*a"))
same("a]", ("a]"):match("[]a]+"))
fails("capture", string.match, "a", "(a")
fails("')'", string.match, "a", "a)")
fails("capture index", string.match, "a", "%0")
same("aa", ("baab"):match("((a)%2)"):sub(1))
same("a%,1", ("ab"):gsub("b", "%"))
same("xbx,2", ("aba"):gsub("a", "x", 0))
same("xbx,2", ("aba"):gsub("a", "x", -1))
same("b,0.30000000000000004b", ("ab"):gsub("a", { a = true }), (("ab"):gsub("a", function() return 0.1 + 0.2 end)))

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
same("1 2,1 2", all("1.2", "%d"), all("1.2", "%d"))
local pairs_of_digits = ""
for outer in ("1.2"):gmatch("%d") do
    pairs_of_digits = pairs_of_digits .. outer .. all("1.2", "%d")
end
same("11 221 2", pairs_of_digits)
fails("userdata expected", (("a"):gmatch("a")))
fails("userdata expected", (("a"):gmatch("(a)()")))

-- Past some fifty patterns, plain ones take a shorter way.
for i = 1, 80 do
    same("1,nil", ("1." .. i):find("^1%." .. i .. "$"), ("1x" .. i):find("^1%." .. i))
end

local format = string.format
same("0|1.5|  é|6869|é|+5|-0005|ff|101|17", format("%d|%d|%3s|%x|%c|%+d|%05d|%x|%b|%o", "abc", "1.5", "é", "hi", 233, 5, -5, 255, 5, 15))
same("1e+21|1e+08|0.25|5.000000e+00|+Inf|3.14", format("%g|%g|%v|%e|%f|%.3g", 1e21, 1e8, 0.25, 5, 1 / 0, 3.14159))
same("2.50 007 0", format("%.2f %03d %s", 2.5, 7, -0))
same([["\x01\xff\u00a0"]], format("%q", "\1\255\194\160"))
same("100%!(NOVERB),%!z(int64=1),%!f(string=a)", format("100%"), format("%z", 1), format("%f", "a"))
same("%1%!(EXTRA lua.LNumber=2),b a", format("%%%s", 1, 2), format("%[2]s %[1]s", "a", "b"))
same("%!d(lua.LBool=true),true,&{}", format("%d", true), format("%t", true), format("%d", nil))
assert(format("%s", setmetatable({}, { __tostring = function() return "unused" end })):find("^table: 0x"))

same("1.2345675e+06,1e+20,9.223372036854776e+18,100000000000000", 1234567.5, 1e20, 2 ^ 63, 1e14 .. "")
same("8,10,16,0.5", 0010, 010, 0x10, .5)
same("nil,1.5,nil,-255,nil", tonumber("1_0"), tonumber("0x1.8p0"), tonumber("1.0e999"), tonumber("-ff", 16), tonumber("99999999999999999999"))
same("ß,i", ("ß"):upper(), ("İ"):lower())
same("a\nb", "a\
b")
same("1.7976931348623157e+308,2,0", math.huge, math.mod(-1, 3), math.log(1, 10))

local strings, json = require("vfox.strings"), require("json")
strings.split("1.2", ".")[1] = "changed"
same("1,1.2", strings.split("1.2", ".")[1], strings.split("1.2", "-")[1])
same("a,b", unpack(strings.fields(" a\tb ")))
local shared = {}
assert(select(2, json.encode({ shared, shared })):find("recursively nested"))
same("[0.000001,100000000000000000000,-1.5]", json.encode({ 1e-6, 1e20, -1.5 }))
assert(select(2, json.encode({ [true] = 1 })):find("invalid key types"))
same("\\u00e9é", json.decode([["\\u00e9\u00e9"]]))
same("1", #json.decode('{"a":[ null , {"b":[null]}]}').a)
same("nil,unexpected end of JSON input", json.decode("[1"))
same("nil,invalid character '<' looking for beginning of value", json.decode("<html>"))
