-- What mise makes of a hook's result, beyond its shape.
local rt = ...
local codec, values = rt.use("hosts/mise/codec"), rt.use("hosts/mise/values")
local part = {}

local IS_WINDOWS = string.sub(rt.machine_config or package.config, 1, 1) == "\\"

--- The table with one field changed. The plugin's own table stays as it is.
local function with_field(result, key, value)
    return setmetatable({ [key] = value }, { __index = result })
end

local function keep(list, is_wanted)
    local kept = {}
    for _, item in ipairs(list) do
        if is_wanted(item) then
            kept[#kept + 1] = item
        end
    end
    return kept
end

--- The first item for each key that `key_of` gives. An item whose key is "" is dropped.
local function distinct(list, key_of)
    local seen = { [""] = true }
    return keep(list, function(item)
        local key = key_of(item)
        local is_new = not seen[key]
        seen[key] = true
        return is_new
    end)
end

-- Before the shape is checked: each function gives the one form that the shape describes.
local before = {}

function before.MiseEnv(result)
    if result == nil then
        return { env = {} }
    elseif type(result) ~= "table" then
        return result
    elseif result.env == nil and result.cacheable == nil and result.watch_files == nil and result.redact == nil then
        return { env = result }
    end
    return result.env == nil and with_field(result, "env", {}) or result
end

function before.MiseInstallSatisfied(result)
    if result == nil or type(result) == "boolean" then
        return { satisfied = result ~= false }
    end
    return result
end

function before.ParseLegacyFile(result)
    return result == nil and {} or result
end

-- Each key of an attestation, and the key that it needs beside it.
local ATTESTATION_KEYS = {
    { key = "github_owner", needs = "github_repo" },
    { key = "github_repo", needs = "github_owner" },
    { key = "github_signer_workflow", needs = "github_owner" },
    { key = "cosign_sig_or_bundle_path" },
    { key = "cosign_public_key_path", needs = "cosign_sig_or_bundle_path" },
    { key = "slsa_provenance_path" },
    { key = "slsa_min_level", needs = "slsa_provenance_path" },
}

function before.PreInstall(result)
    if type(result) ~= "table" or type(result.attestation) ~= "table" then
        return result
    end
    local known = {}
    for _, field in ipairs(ATTESTATION_KEYS) do
        known[field.key] = result.attestation[field.key]
    end
    return with_field(result, "attestation", known)
end

-- After it: each function takes the checked copy and the original. It gives what mise keeps, or nil, why not, and where.
local after = {}

function after.PreInstall(result)
    local attestation = result.attestation or {}
    for _, field in ipairs(ATTESTATION_KEYS) do
        if field.needs and attestation[field.key] and not attestation[field.needs] then
            return nil, field.key .. " needs " .. field.needs, "attestation"
        end
    end
    local level = tonumber(attestation.slsa_min_level or 0)
    if not (level and level >= 0 and level < 256) then
        return nil, "expected a number from 0 to 255", "attestation.slsa_min_level"
    end
    return result
end

function after.MiseInstallSatisfied(status, original)
    if type(original.satisfied) ~= "boolean" then
        return nil, "expected a boolean, got " .. values.type_name(original.satisfied), "satisfied"
    elseif original.reason ~= nil and type(original.reason) ~= "string" then
        return nil, "expected a string, got " .. values.type_name(original.reason), "reason"
    end
    return status
end

--- A user could not ask for the others, which mean something else to mise.
local function is_version(text)
    return text ~= "system" and not string.find(text, ":", 1, true)
end

function after.Available(releases)
    return keep(releases, function(release)
        return is_version(release.version)
    end)
end

function after.BackendListVersions(list)
    return { versions = keep(list.versions, is_version) }
end

function after.BackendListTools(list)
    list.tools = distinct(list.tools, function(tool)
        return tool.name
    end)
    return list
end
after.BackendSearchTools = after.BackendListTools

--- The last value of a key wins, and only MisePath can change PATH.
function after.MiseEnv(result)
    local last = {}
    for _, variable in ipairs(result.env) do
        last[variable.key] = variable
    end
    result.env = keep(result.env, function(variable)
        return variable.key ~= "PATH" and last[variable.key] == variable
    end)
    return result
end

function after.MisePath(entries)
    local folders = {}
    local separator = (IS_WINDOWS or rt.globals.OS_TYPE == "windows") and ";" or ":"
    for folder in string.gmatch(table.concat(entries, separator), "[^" .. separator .. "]+") do
        folders[#folders + 1] = folder
    end
    return distinct(folders, function(folder)
        return (string.gsub(folder, "(.)/+$", "%1"))
    end)
end

--- The result as mise uses it, or nil and a failure.
function part.read(name, result, for_lua)
    if before[name] then
        result = before[name](result)
    end
    local copy, failure = codec.convert(result, codec.shapes[name].result, for_lua, "result")
    if not (copy and after[name]) then
        return copy, failure
    end
    local kept, problem, path = after[name](copy, result)
    if problem then
        return nil, { kind = "result", path = path, message = "result at " .. path .. ": " .. problem }
    end
    return kept
end

return part
