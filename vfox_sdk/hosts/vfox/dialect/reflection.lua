-- The rarer basic functions: metatables, function environments and Lua 5.1's modules.
local rt = ...
local globals, tables, fail = rt.globals, rt.tables, rt.fail
local type, rawget, raw_metatable, set_metatable = type, rawget, debug.getmetatable, debug.setmetatable
local sparse_tables = tables.sparse_tables
local part = {}

--- `debug.setmetatable`, which takes any value and ignores `__metatable`.
function part.attach(value, meta)
    if meta ~= nil and type(meta) ~= "table" then
        rt.bad_type(2, "setmetatable", "nil or table", meta)
    end
    -- gopher-lua never calls __gc, and C Lua looks for it only now.
    local finalizer = meta and rawget(meta, "__gc")
    if finalizer ~= nil then
        rawset(meta, "__gc", nil)
        set_metatable(value, meta)
        rawset(meta, "__gc", finalizer)
    else
        set_metatable(value, meta)
    end
    if type(value) == "table" and not sparse_tables[value] then
        sparse_tables[value] = true
    end
    if type(value) == "table" and meta and rawget(meta, "__mode") then
        rt.use("hosts/vfox/dialect/sparse_tables").hold_contents(value)
    end
    return value
end

function part.setmetatable(value, meta)
    local current = raw_metatable(value)
    if value == nil then
        fail("cannot set metatable to a nil object.")
    elseif current and rawget(current, "__metatable") ~= nil then
        fail("cannot change a protected metatable")
    end
    return part.attach(value, meta)
end

function part.xpcall(f, handler)
    rt.check_function(f, 1, "xpcall")
    rt.check_function(handler, 2, "xpcall")
    return rt.settle(xpcall(f, function(problem)
        if rt.must_stop(problem) then
            return problem
        end
        local _, outcome = xpcall(handler, rt.locate, rt.locate(problem))
        return outcome
    end))
end

--- Whether a function was written by an author, and not by us or in C.
function part.is_authors(f)
    local info = debug.getinfo(f, "S")
    return info.what ~= "C" and info.source ~= rt.OURS
end

-- For the functions that use no global, and so have no _ENV.
local environments = setmetatable({}, { __mode = "k" })

--- Which upvalue of a function is its `_ENV`, and the value of that.
local function environment_slot(f)
    for slot = 1, 255 do
        local name, value = debug.getupvalue(f, slot)
        if name == "_ENV" or not name then
            return name and slot, value
        end
    end
end

--- The author's function that a level or a function stands for, if any.
local function target_of(which)
    if type(which) == "number" then
        which = which > 0 and (rt.frame(which, "Sf") or {}).func
    end
    return type(which) == "function" and part.is_authors(which) and which
end

function part.getfenv(which)
    local f = target_of(which or 1)
    return f and (select(2, environment_slot(f)) or environments[f]) or globals
end

function part.setfenv(which, environment)
    tables.check(environment, "setfenv", 2)
    if which == 0 then
        return
    end
    local f = target_of(which) or fail("cannot change the environment of given object")
    local slot = environment_slot(f)
    if slot then
        debug.upvaluejoin(f, slot, function()
            return environment
        end, 1)
    end
    environments[f], tables.unreported[environment] = environment, true
    return f
end

function part.module(name, ...)
    name = rt.text(name, 1, "module")
    local module = rt.loaded[name]
    if type(module) ~= "table" or tables.step(module) == nil then
        module = globals
        for key in string.gmatch(name, "[^.]+") do
            if rawget(module, key) == nil then
                tables.assign(module, key, {})
            end
            module = type(module[key]) == "table" and module[key] or fail("name conflict for module: " .. name)
        end
        rt.loaded[name] = module
    end
    tables.unreported[module] = true
    module._M, module._NAME, module._PACKAGE = module, name, string.match(name, "^.*%.") or ""
    part.setfenv(1, module)
    for _, option in ipairs({ ... }) do
        option(module)
    end
    return module
end

function part.seeall(module)
    tables.check(module, "seeall")
    local meta = raw_metatable(module) or {}
    tables.assign(meta, "__index", globals)
    part.attach(module, meta)
end

function part.loadlib()
    fail("loadlib is not supported")
end

function part.newproxy(model)
    local meta = model and model ~= true and raw_metatable(model) or {}
    rt.opaque[meta] = true
    return part.attach({}, meta)
end

--- A global that vfox adds.
function part.printTable(t, depth)
    depth = depth or 0
    if depth > 250 then
        fail("stack overflow")
    end
    local margin = string.rep("  ", depth)
    for key, value in globals.pairs(t) do
        local label = margin .. "[" .. globals.tostring(key) .. "] =>"
        if rt.type_of(value) == "table" then
            globals.print(label)
            part.printTable(value, depth + 1)
        else
            globals.print(label .. " " .. globals.tostring(value))
        end
    end
end

return part
