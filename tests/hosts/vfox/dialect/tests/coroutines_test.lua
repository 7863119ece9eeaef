dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))

local thread = coroutine.create(function()
    coroutine.yield(coroutine.running())
    error("inside")
end)
same("nil", coroutine.running())
assert(select(2, coroutine.resume(thread)) == thread)
assert(select(2, coroutine.resume(thread)):find("coroutines_test.lua:5: inside"))
same("false,can not resume a dead thread", coroutine.resume(thread))
fails("outside of a coroutine", coroutine.yield)
fails(
    "inside",
    coroutine.wrap(function()
        error("inside")
    end)
)

-- A yield may come from any depth of plain calls, after a `pcall`, and from a coroutine inside one.
local function walk(n)
    if n > 0 then
        walk(n - 1)
        coroutine.yield(n)
    end
end
local seen = ""
assert(pcall(function()
    for n in
        coroutine.wrap(function()
            pcall(tostring, 1)
            walk(3)
        end)
    do
        seen = seen .. n
    end
end))
same("123", seen)

-- From anywhere else it arrives, but the coroutine can't be resumed again.
local function yield_one()
    return (coroutine.yield(1))
end
local BREAKING = {
    pcall = function()
        pcall(yield_one)
    end,
    pcall_of_yield = function()
        pcall(coroutine.yield, 1)
    end,
    xpcall = function()
        xpcall(yield_one, tostring)
    end,
    metamethod = function()
        local _ = setmetatable({}, { __index = yield_one }).key
    end,
    iterator = function()
        for _ in yield_one do
            break
        end
    end,
}
for name, body in pairs(BREAKING) do
    local breaking = coroutine.create(body)
    same(name .. ",true,1", name, coroutine.resume(breaking))
    local ok, message = pcall(coroutine.resume, breaking)
    assert(not ok, name)
    assert(message:find("nil pointer dereference"), name)
end
