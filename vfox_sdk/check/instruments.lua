-- What a check needs from inside the VM: where a call comes from, ignored keys, and other hosts' behaviour.
local rt, python = ...
local codec, loader = rt.use("hosts/vfox/codec"), rt.use("hosts/vfox/loader")
local part = {}

local unknown_keys, blank_keys = {}, {}
local convert = codec.convert

function codec.convert(value, shape, for_lua, subject)
    for key, item in next, subject == "result" and type(value) == "table" and value or {} do
        if item == "" then
            blank_keys[#blank_keys + 1] = rt.plain_text(key)
        end
    end
    return convert(value, shape, for_lua, subject)
end

function codec.on_unknown_key(key, shape, value)
    if type(key) == "string" and not unknown_keys[key] and type(rawget(value, key)) ~= "function" then
        unknown_keys[key] = {}
        for name in string.gmatch(shape.keys, "[^\0]+") do
            if rawget(value, name) == nil then
                table.insert(unknown_keys[key], name)
            end
        end
    end
end

--- Since the last call: each key that vfox dropped, with the known keys that its table lacked; and the blank keys.
function part.take_keys()
    local unknown, blank = unknown_keys, blank_keys
    unknown_keys, blank_keys = {}, {}
    return unknown, blank
end

local function each_table(value, visit)
    if type(value) == "table" then
        for _, item in next, value do
            each_table(item, visit)
        end
        visit(value)
    end
end

local function patch(module, name, wrap)
    local functions = rt.globals.require(module)
    functions[name] = wrap(functions[name])
end

--- Makes `json.decode` rewrite its text first, and then visit each table of its result.
local function patch_decode(rewrite, visit)
    patch("json", "decode", function(decode)
        return function(text)
            local root, problem = decode(rewrite(rt.text(text, 1, "decode")))
            each_table(root, visit)
            return root, problem
        end
    end)
end

local function reverse(list, first)
    for i = 0, math.floor((#list - first + 1) / 2) - 1 do
        list[first + i], list[#list - i] = list[#list - i], list[first + i]
    end
end

-- Each of these makes the VM behave in one way as another run of vfox, or as mise, would.
local VARIANTS = {}

function VARIANTS.other_chance()
    function loader.reorder(files)
        reverse(files, 2)
    end
    patch_decode(tostring, function(value)
        if value[1] == nil then
            local keys = rt.use("hosts/vfox/dialect/irregular").keys_of(value)
            reverse(keys, 1)
            for place, key in ipairs(keys) do
                keys[key] = place
            end
        end
    end)
end

function VARIANTS.mise_null()
    local null, marker = rt.globals.newproxy(false), python("null_marker")
    local function mark_nulls(text)
        return python("mark_nulls", text)
    end
    patch_decode(mark_nulls, function(value)
        for key, item in next, value do
            value[key] = item == marker and null or item
        end
    end)
end

function VARIANTS.mise_headers()
    for _, name in ipairs({ "get", "head" }) do
        patch("http", name, function(ask)
            return function(request)
                local response, problem = ask(request)
                if response then
                    local lowered = {}
                    for header, value in next, response.headers do
                        lowered[string.lower(header)] = value
                    end
                    response.headers = lowered
                end
                return response, problem
            end
        end)
    end
end

function VARIANTS.mise_html()
    local methods = rt.use("hosts/vfox/modules/html").methods
    local find, each, first = methods.find, methods.each, methods.first
    function methods.text(selection)
        return python("as_mise_writes", methods.html(selection))
    end
    function methods.find(selection, selector)
        return find(first(selection), selector)
    end
    function methods.each(selection, visit)
        each(selection, function(index, item)
            visit(index - 1, item)
        end)
    end
end

function VARIANTS.mise_trim()
    patch("vfox.strings", "trim", function()
        return function(text, suffix)
            while suffix ~= "" and string.sub(text, -#suffix) == suffix do
                text = string.sub(text, 1, -#suffix - 1)
            end
            return text
        end
    end)
end

function part.prepare(variant)
    if variant then
        VARIANTS[variant]()
    end
end

return part
