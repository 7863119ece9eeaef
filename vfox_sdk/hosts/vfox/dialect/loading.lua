-- Loading the authors' code: `require`, `dofile`, `load` and their kin.
local rt, python = ...
local globals, tables, fail, text = rt.globals, rt.tables, rt.fail, rt.text
local type, getinfo, number_text = type, debug.getinfo, rt.number_text

-- The helpers that translated code calls, besides those of `tables.lua`.

local function build(...)
	return rt.use("hosts/vfox/dialect/sparse_tables").build(build, ...)
end

local function varargs(...)
	return rt.use("hosts/vfox/dialect/sparse_tables").varargs(...)
end

local function concatenable(value)
	if type(value) == "number" and (value % 1 ~= 0 or value >= 1e14 or value <= 0) then
		return number_text(value)
	end
	return value
end

local function bound(value)
	return type(value) == "number" and value or fail("for statement limit must be a number, not a " .. type(value))
end

local function pass(...)
	return ...
end

local function depth()
	if getinfo(256, "") then
		rt.use("hosts/vfox/dialect/wording").check_depth()
	end
end

--- Turns what Python translated into a function, or passes on why it could not.
local function instantiate(name, code, problem)
	local chunk
	if code then
		chunk, problem = load(code, "@" .. name, "bt", globals)
	end
	if not chunk then
		return nil, code and name .. (string.match(problem, "(:%d+: .*)") or ": " .. problem) or problem
	end
	return chunk(
		tables.assign,
		tables.with_keys,
		build,
		tables.list,
		varargs,
		tables.length,
		tables.sparse_tables,
		tables.insert,
		concatenable,
		bound,
		pass,
		depth,
		rt.counters
	)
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
		pieces[#pieces + 1] = concatenable(piece)
	end
	return globals.loadstring(table.concat(pieces), name or "?")
end

function globals.loadfile(path)
	path = text(path, 1, "loadfile")
	return instantiate(path, python("compile_file", path, true))
end

function globals.dofile(path)
	local chunk, problem = load_file(text(path, 1, "dofile"))
	return (chunk or error(problem, 0))()
end

local preload, loaded = {}, { _G = globals }
local package = { preload = preload, loaded = loaded, cpath = "" }
local modules
package.path, package.config, modules = python("package_settings")
globals.package, rt.loaded = package, loaded
rt.lazily(package, "hosts/vfox/dialect/reflection", "loadlib", "seeall")

for _, name in ipairs({ "package", "table", "io", "os", "string", "math", "debug", "coroutine" }) do
	loaded[name] = globals[name]
end
tables.unreported[loaded] = true

function rt.provide(name, part)
	preload[name] = function()
		return rt.use(part).open()
	end
end

for name, part in next, modules do
	rt.provide(name, part)
end

local loaders = {
	function(name)
		return globals.package.preload[name] or "no field package.preload['" .. name .. "']"
	end,
	function(name)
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
	end,
}
package.loaders = loaders

local LOADING = {}

function globals.require(name)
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
