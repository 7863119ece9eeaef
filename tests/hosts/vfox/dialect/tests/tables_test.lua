dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))

-- The array may hold nils, and its length is that of the last item.
local sparse = {}
sparse[3] = "c"
same("3", #sparse)
same("3", table.getn(sparse))
same("3", table.maxn(sparse))
local missing
same("3", #{ 1, missing, 3, missing })
same("3", #{ (function()
    return 1, nil, 3, nil
end)() })
local popped = { 3, 1, 2 }
popped[#popped] = nil
fails("attempt to compare", table.sort, popped)
same("nil", table.remove(popped))
same("2", #popped)
local appended = { "b" }
appended[#appended + 1] = ("x"):match("%d")
fails("attempt to compare", table.sort, appended)
table.insert(appended, "a")
table.sort(appended)
same("a,b", unpack(appended))
local shifted = { 1, 2 }
table.insert(shifted, 1, nil)
table.insert(shifted, 0, "zero")
same("2 3 0", keys(shifted))
same("nil", table.remove(shifted, 1))
same("2", table.remove(shifted, 0))
same("nil", table.remove(shifted, 9))
fails("wrong number of arguments", table.insert, {})
fails("table expected", table.insert, "text", 1)

-- Key order
local swapped = {}
swapped.a, swapped.b, missing, swapped["c"] = 1, 2, 3, 4
same("c b a", keys(swapped))
same("3", missing)
local late = { a = nil, b = 1 }
late.a = 2
same("b a", keys(late))
local name = "k"
same("1 2 3 z k true 0.5", keys({ z = 1, [name] = 2, "one", [true] = 3, [0.5] = 4, unpack({ "two", "three" }) }))
same("b", ({ "b", [1] = "a" })[1])
same("z a", keys(loadstring("return { z = 1,, a = 2; }")()))
same("1 20240101 181000000 -1", keys({ [181000000] = 1, [-1] = 1, [20240101] = 1, 1 }))
fails("table index is nil", function()
    ({})[nil] = 1
end)
fails("attempt to index", function()
    name.field = 1
end)
fails("attempt to index", function()
    ({}).inner.field = nil
end)
same("y,2", next({ x = 1, y = 2 }, "x"))

-- Metatables
local store = {}
local proxy = setmetatable({}, {
    __newindex = store,
    __len = function()
        return 7
    end,
})
proxy.z, proxy.a = 1, 2
same("a z", keys(store))
same("", keys(proxy))
same("7", #proxy)
table.insert(proxy, "raw")
same("raw", rawget(proxy, 1))
local loop = {}
setmetatable(loop, { __newindex = loop })
fails("too many recursions", function()
    loop.x = 1
end)
fails("protected", setmetatable, setmetatable({}, { __metatable = 1 }), {})
fails("nil object", setmetatable, nil, {})
fails("table", setmetatable, {}, 1)
setmetatable({}, {
    __gc = function()
        error("never called")
    end,
})
same("", collectgarbage())
same("userdata", type(newproxy(true)))

-- Joining
same("number", type(table.concat({ 1 })))
same("", table.concat({ "a" }, "", 2))
same("1.5 2", table.concat({ 1.5, 2 }, " "))
local long = {}
for i = 1, 6000 do
    long[i] = "x"
end
same("2500", #table.concat(long, "", 1, 2500))
same("false", (pcall(table.concat, long, "", 1, 2600)))
same("false", (pcall(unpack, long)))

-- Sorting
local letters = require("vfox.strings").split("qwertyuiopasdfghjklzxcvbnm", "")
table.sort(letters)
same("abcdefghijklmnopqrstuvwxyz", table.concat(letters))

-- Go's sort: the number of comparisons and the order of ties, for each of its strategies.
--- How many comparisons a sort made, and a digest of where each item ended up.
local function sorted(size, key, less)
    local items, comparisons, digest = {}, 0, 0
    for i = 1, size do
        items[i] = { key = key(i), place = i }
    end
    table.sort(items, function(a, b)
        comparisons = comparisons + 1
        return less(a.key, b.key)
    end)
    for i = 1, size do
        digest = (digest * 31 + items[i].place) % 1000003
    end
    return comparisons, digest
end
local function below(a, b)
    return a < b
end
same(
    "1636,826092",
    sorted(300, function(i)
        return i * 7919 % 13
    end, below)
)
same(
    "311,341494",
    sorted(300, function(i)
        return -i
    end, below)
)
same(
    "404,422460",
    sorted(300, function(i)
        return i % 97 == 0 and i - 30 or i
    end, below)
)
same(
    "6258,653082",
    sorted(300, function(i)
        return i * 7919 % 307
    end, function(a, b)
        return a % 11 ~= 0 and b % 29 ~= 0
    end)
)
same(
    "2207,187655",
    sorted(100, function(i)
        return i
    end, function()
        return true
    end)
)

-- The iterator of `pairs` walks the table that it is handed.
same("a,1", pairs({})({ a = 1 }))
same("1,other", pairs({ "own" })({ "other" }))

-- No table is weak. It takes this much garbage for a collection to run.
local weak = setmetatable({ {} }, { __mode = "kv" })
weak.later, weak[{}] = {}, true
weak.later = {}
table.insert(weak, 1, {})
for i = 1, 80 do
    local _ = ("x"):rep(2 ^ 20 + i)
end
assert(keys(weak):find("^1 2 table.* later$"), keys(weak))

-- Userdata is no table.
for _, userdata in ipairs({ io.stdout, newproxy(false) }) do
    fails("table expected", rawset, userdata, 1, 2)
    fails("attempt to index", function()
        userdata[1] = 2
    end)
end
fails("__len undefined", function()
    return #io.stdout
end)
