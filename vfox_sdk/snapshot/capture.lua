-- Makes calls as the written test will, and reports each outcome as JSON, in the place of a case's name.
local snapshot = ...
local differences, text = snapshot.import("differences"), snapshot.import("text")
local report = package.loaded["vfox-sdk.reporter"]

local function escape(character)
    return string.format("\\u%04x", character:byte())
end

local function is_list(value)
    for key in pairs(value) do
        if type(key) ~= "number" then
            return false
        end
    end
    return true
end

--- A host's own encoder would not carry bytes that are not UTF-8.
local function encode(value)
    if type(value) == "string" then
        return '"' .. value:gsub('[%c"\\]', escape) .. '"'
    elseif type(value) == "boolean" or type(value) == "number" then
        return tostring(value)
    elseif type(value) ~= "table" then
        return encode(type(value))
    end
    local items = {}
    if is_list(value) then
        for index, item in ipairs(value) do
            items[index] = encode(item)
        end
        return "[" .. text.join(items, ",") .. "]"
    end
    for key, item in pairs(value) do
        table.insert(items, encode(tostring(key)) .. ":" .. encode(item))
    end
    return "{" .. text.join(items, ",") .. "}"
end

local previous = {}

-- A long list is mostly the same on each platform. An outcome that repeats the last one is reported as no text.
return function(hook, ...)
    local outcome = snapshot.call(hook, ...)
    local is_repeat = hook == previous.hook and differences.are_none(hook, outcome, previous.outcome)
    report(is_repeat and "" or encode(outcome))
    previous.hook, previous.outcome = hook, outcome
end
