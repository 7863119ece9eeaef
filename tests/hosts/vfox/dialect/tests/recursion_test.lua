dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))

--- Checks that `recurse(n)`, which goes n calls deep, stops at about 256.
local function has_short_stack(recurse)
    recurse(230)
    fails("stack overflow", recurse, 270)
end

local function direct(n)
    return n == 0 and 0 or 1 + direct(n - 1)
end
has_short_stack(direct)

local ping, pong
function ping(n)
    return n == 0 and 0 or 1 + pong(n - 1)
end
function pong(n)
    return n == 0 and 0 or 1 + ping(n - 1)
end
has_short_stack(ping)

local function by_argument(again, n)
    return n == 0 and 0 or 1 + again(again, n - 1)
end
has_short_stack(function(n)
    by_argument(by_argument, n)
end)

-- Named like a function of the library.
local tree = {}
function tree:find(n)
    return n == 0 and 0 or 1 + self:find(n - 1)
end
has_short_stack(function(n)
    tree:find(n)
end)

local by_metamethod = setmetatable({}, {
    __index = function(t, n)
        return n == 0 and 0 or 1 + t[n - 1]
    end,
})
fails("stack overflow", function()
    return by_metamethod[270]
end)

-- Across chunks, where no file can see the cycle.
loadstring("function here(n) return n == 0 and 0 or 1 + there(n - 1) end")()
loadstring("function there(n) return n == 0 and 0 or 1 + here(n - 1) end")()
has_short_stack(here)

-- Tail calls take no room.
loadstring("function here(n) if n == 0 then return 'done' end return there(n - 1) end")()
loadstring("function there(n) return here(n) end")()
same("done", here(5000))
local function continue(n, afterwards)
    if n == 0 then
        return afterwards(0)
    end
    return continue(n - 1, function(sum)
        return afterwards(sum + 1)
    end)
end
same("5000", continue(5000, tostring))
local function count_down(n)
    if n == 0 then
        return "done"
    end
    return count_down(n - 1)
end
same("done", count_down(300000))
has_short_stack(ping)
