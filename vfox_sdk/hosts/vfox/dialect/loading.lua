-- Loading the authors' code: `require`, `dofile`, `load` and their kin.
local rt, python = ...
local globals, fail, text = rt.globals, rt.fail, rt.text
local helpers = rt.use("hosts/vfox/dialect/helpers")

--- Turns what Python translated into a function, or passes on why it could not.
local function instantiate(name, code, problem)
    if not code then
        return nil, problem
    end
    local chunk, complaint = load(code, "@" .. name, "bt", globals)
    if not chunk then
        -- C Lua cuts a long name short.
        return nil, name .. (string.match(complaint, "(:%d+: .*)") or ": " .. complaint)
    end
    return chunk(helpers)
end

local function load_file(path)
    return instantiate(path, python("compile_file", path))
end
rt.load_file = load_file

function globals.loadstring(source, name)
    name = rt.optional_text(name, 2, "loadstring", "<string>")
    return instantiate(name, python("compile_text", name, text(source, 1, "loadstring")))
end

function globals.load(reader, name)
    rt.check_function(reader, 1, "load")
    local pieces = {}
    for piece in reader do
        if type(piece) ~= "string" and type(piece) ~= "number" then
            return nil, "reader function must return a string"
        elseif piece == "" then
            break
        end
        pieces[#pieces + 1] = rt.plain_text(piece)
    end
    return globals.loadstring(table.concat(pieces), name or "?")
end

function globals.loadfile(path)
    path = text(path, 1, "loadfile")
    -- Of all these functions, only this one does not skip a first line that starts with `#`.
    local keep_shebang = true
    return instantiate(path, python("compile_file", path, keep_shebang))
end

function globals.dofile(path)
    local chunk, problem = load_file(text(path, 1, "dofile"))
    return (chunk or error(problem, 0))()
end

rt.lasting.package_settings = rt.lasting.package_settings or python("package_settings")
local settings = rt.lasting.package_settings
local preload, loaded = {}, { _G = globals }
local package = { preload = preload, loaded = loaded, path = settings.path, cpath = "", config = settings.config }
rt.lazily(package, "hosts/vfox/dialect/reflection", "loadlib", "seeall")
globals.package, rt.loaded = package, loaded

for _, name in ipairs({ "package", "table", "io", "os", "string", "math", "debug", "coroutine" }) do
    loaded[name] = globals[name]
end
rt.tables.unreported[loaded] = true

function rt.provide(name, part)
    preload[name] = function()
        return rt.use(part).open()
    end
end

for name, part in next, settings.modules do
    rt.provide(name, part)
end

-- A loader gives the function that makes a module, or says where it looked.

local function from_preload(name)
    return globals.package.preload[name] or "no field package.preload['" .. name .. "']"
end

local function from_file(name)
    local search_path = globals.package.path
    if type(search_path) ~= "string" then
        fail("package.path must be a string")
    end
    local path, misses = python("find_module", name, search_path)
    if not path then
        return misses
    end
    local chunk, problem = load_file(path)
    return chunk or error(problem, 0)
end

local loaders = { from_preload, from_file }
package.loaders = loaders

-- Stands in `loaded` while a module's code runs, and stays there if that fails.
local LOADING = {}

function globals.require(name)
    -- Plugins call it inside comparators too.
    local known = loaded[name]
    if known and known ~= LOADING then
        return known
    end
    name = text(name, 1, "require")
    if rawequal(loaded[name], LOADING) then
        fail("loop or previous error loading module: " .. name)
    elseif loaded[name] then
        return loaded[name]
    end
    local misses = ""
    for i = 1, #loaders do
        local found = loaders[i](name)
        if type(found) == "function" then
            loaded[name] = LOADING
            local module = found(name)
            if rawequal(loaded[name], LOADING) then
                loaded[name] = module == nil or module
            end
            return loaded[name]
        elseif type(found) == "string" then
            misses = misses .. "\n\t" .. found
        end
    end
    fail("module " .. name .. " not found:" .. misses, "missing")
end
