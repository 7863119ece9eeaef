-- The `file` module.
local rt, python = ...
local values = rt.use("hosts/mise/values")
local SEPARATOR = string.sub(package.config, 1, 1)
-- mise sets them in this order, which decides the order of `pairs`.
local STAT_FIELDS = { "size", "is_file", "is_dir", "is_symlink", "modified", "accessed", "created", "mode" }

--- The text of every argument, whatever its type. mise indexes the first `needed` without a check.
local function texts(name, needed, ...)
    local list, count = { ... }, select("#", ...)
    for index = 1, count do
        list[index] = values.any_text(list[index], "argument #" .. index .. " to " .. name)
    end
    if count < needed then
        values.abort("file." .. name .. " lacks argument #" .. count + 1)
    end
    return list
end

local function read(...)
    return python("read", texts("read", 1, ...)[1])
end

local function exists(...)
    return python("exists", texts("exists", 1, ...)[1])
end

local function symlink(...)
    local paths = texts("symlink", 2, ...)
    python("symlink", paths[1], paths[2])
end

local function join_path(...)
    local parts = {}
    for _, part in ipairs(texts("join_path", 0, ...)) do
        if part ~= "" then
            table.insert(parts, part)
        end
    end
    return table.concat(parts, SEPARATOR)
end

local function stat(path)
    local found = python("stat", values.text(path, "argument #1 to stat"))
    if not found then
        return nil
    end
    local status = {}
    for _, field in ipairs(STAT_FIELDS) do
        status[field] = found[field]
    end
    return status
end

local function list(folder)
    return python("list_folder", values.text(folder, "argument #1 to list"))
end

local function glob(pattern)
    return python("glob", values.text(pattern, "argument #1 to glob"))
end

local function move(source, target)
    python("move", values.text(source, "argument #1 to move"), values.text(target, "argument #2 to move"))
end

local function mkdir(path)
    python("make_folder", values.text(path, "argument #1 to mkdir"))
end

local function remove(path, options)
    path = values.text(path, "argument #1 to remove")
    local is_recursive = options ~= nil and values.table(options, "argument #2 to remove").recursive
    python("remove", path, is_recursive and true or false)
end

return {
    open = function()
        local module = {
            read = read,
            symlink = symlink,
            join_path = join_path,
            exists = exists,
            stat = stat,
            list = list,
            glob = glob,
            move = move,
        }
        -- A later mise added these two, so `pairs` does not list them.
        return setmetatable(module, { __index = { mkdir = mkdir, remove = remove } })
    end,
}
