-- What a check needs from inside a VM. Call `reverse_order` and `watch_keys` before the plugin is loaded.
local rt = ...
local codec, loader = rt.use("hosts/vfox/codec"), rt.use("hosts/vfox/loader")
local part = {}

local function reverse(list, first)
	local last = #list
	while first < last do
		list[first], list[last] = list[last], list[first]
		first, last = first + 1, last - 1
	end
end

--- Reverses the order of the keys of every object in decoded JSON.
local function reverse_keys(value)
	for _, item in next, value do
		if type(item) == "table" then
			reverse_keys(item)
		end
	end
	if value[1] == nil then
		local keys = rt.use("hosts/vfox/dialect/sparse_tables").keys_of(value)
		reverse(keys, 1)
		for place, key in ipairs(keys) do
			keys[key] = place
		end
	end
end

--- vfox leaves the order of hook files and of a JSON object's keys to chance. This picks the opposite of our usual one.
function part.reverse_order()
	function loader.reorder(files)
		-- `metadata.lua` always runs first.
		reverse(files, 2)
	end
	local json = rt.globals.require("json")
	local decode = json.decode
	function json.decode(text)
		local root, problem = decode(text)
		if type(root) == "table" then
			reverse_keys(root)
		end
		if problem then
			return nil, problem
		end
		return root
	end
end

local unknown_keys, blank_keys = {}, {}

local function note_unknown_key(key, shape, record)
	if type(key) == "string" and not unknown_keys[key] and type(rawget(record, key)) ~= "function" then
		local lacking = {}
		for name in string.gmatch(shape.keys, "[^\0]+") do
			if rawget(record, name) == nil then
				lacking[#lacking + 1] = name
			end
		end
		unknown_keys[key] = lacking
	end
end

local function note_blank_keys(result)
	for key, item in next, type(result) == "table" and result or {} do
		if item == "" then
			blank_keys[#blank_keys + 1] = rt.plain_text(key)
		end
	end
end

--- Starts to note what `take_keys` gives.
function part.watch_keys()
	codec.on_unknown_key, loader.on_result = note_unknown_key, note_blank_keys
end

--- Since the last call: each key that vfox dropped, with the known keys that its table lacked; and the keys at the top
--- of a result whose value is an empty string.
function part.take_keys()
	local unknown, blank = unknown_keys, blank_keys
	unknown_keys, blank_keys = {}, {}
	return unknown, blank
end

return part
