-- Makes a VM behave as another run of vfox might. A check calls this before the plugin is loaded.
local rt = ...
local loader = rt.use("hosts/vfox/loader")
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

return part
