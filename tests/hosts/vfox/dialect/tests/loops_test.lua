dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))
-- Loops over `gmatch`, and `tonumber`, are translated into shortcuts. Each form must mean what it did.

local seen, evaluations = "", 0
local function subject()
    evaluations = evaluations + 1
    return "1.2"
end
local text, release = "a=1 b=2", { version = "3.4" }
for part in subject():gmatch("%d") do
    seen = seen .. part
end
for part in release.version:gmatch("%d") do
    seen = seen .. part
end
for text in text:gmatch("(%a)=(%d)") do
    seen = seen .. text
end
for position in string.gmatch(567, "()%d") do
    if position == 2 then
        goto continue
    end
    seen = seen .. position
    ::continue::
end
for part in ("8.9"):gmatch "%d" do
    seen = seen .. part
    break
end
same("1234ab138", seen)
same("1", evaluations)

local closures = {}
for part in ("1.2"):gmatch("%d") do
    closures[#closures + 1] = function()
        return part
    end
end
same("1", closures[1]())
same("2", closures[2]())

-- Another function of that name still gives its values one at a time.
local counter = { count = 0 }
function counter:gmatch(step)
    return function(state, previous)
        state.count = state.count + 1
        return previous + step
    end, self, 10
end
for value in counter:gmatch(5) do
    if value == 20 then
        break
    end
end
same("2", counter.count)
fails("attempt to index", function()
    local missing
    for _ in missing:gmatch(".") do
    end
end)

local digits, word = "12", "beta"
same("12", tonumber(digits))
same("12", tonumber(digits))
same("nil", tonumber(word))
same("nil", tonumber(word))
same("18", tonumber(digits, 16))
tonumber(digits)
local tonumber = function()
    return "replaced"
end
same("replaced", tonumber(digits))

-- The shortcuts remember only so many strings.
local sum = 0
for i = 1, 21000 do
    for part in ("v" .. i):gmatch("%d+") do
        sum = sum + _G.tonumber(part)
    end
end
same("220510500", sum)
