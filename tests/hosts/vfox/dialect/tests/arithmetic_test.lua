dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))

-- Strings are read by Go's rules, by every operator and by `math`.
for text, number in pairs({ ["010"] = 8, ["08"] = 8, ["0b11"] = 3, ["1_000"] = 1000, [" 1\n"] = 1, ["010.5"] = 10.5 }) do
    assert(text + 0 == number, text)
    assert(-text == -number, text)
    assert(math.abs(text) == number, text)
    assert(math.max(0, text, 0) == number, text)
end
for _, text in ipairs({ "1\r", "\v1", "0x.8", "1e999", "" }) do
    fails("cannot perform", function()
        return text + 0
    end)
    fails("number expected", math.floor, text)
end
local octal = "010"
same("6", octal - 2)
same("16", 2 * octal)
same("4", octal / 2)
same("2", octal % 3)
same("64", octal ^ 2)
same("-64", -octal ^ 2)
same("5", octal - 2 - 1)
same("2", math.fmod(octal, 3))
local sizes = { 3, 7 }
same("7", math.max(sizes[1], sizes[2]))

-- A variable that starts as a number may still come to hold a string.
local later, unset, spread = 1, nil, nil
local function change()
    later = "010"
end
change()
unset, spread = (function()
    return 1, "010"
end)()
same("8", later + 0)
same("8", spread + 0)
same("8", (unset and octal or 1) + 0)
do
    local octal = 1
    same("1", octal + 0)
end
same("8", octal + 0)
for counter = 1, 1 do
    counter = "010"
    same("8", counter + 0)
end
repeat
    local unset = "010"
until assert(unset + 0 == 8)

-- A metamethod gets the string as it is.
local path = setmetatable({}, {
    __div = function(_, name)
        return "/" .. name
    end,
    __unm = function()
        return "negated"
    end,
})
local paths = { path }
same("/010", path / "010")
same("negated", -paths[1])

-- A long chain still compiles.
same("401", loadstring("local one = ... return one" .. (" + one"):rep(400))(1))
