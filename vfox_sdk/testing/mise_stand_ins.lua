-- What the helper's `h.commands` and `h.files` put in place of the functions of mise's own modules, by module.
local rt = ...
local fail = rt.use("hosts/mise/values").fail
local part = {}

--- The functions of `cmd`, for which `run(command, options)` gives the status and the output.
function part.cmd(run)
    local function checked(command, ...)
        assert(select("#", ...) == 0 or type((...)) == "table", "mise crashes on options that are no table")
        return run(command, ...)
    end

    local cmd = {}
    function cmd.exec(...)
        local status, output = checked(...)
        if status ~= 0 then
            fail("Command failed with status exit status: " .. status .. ": " .. output)
        end
        return output
    end
    function cmd.stream(...)
        return (checked(...))
    end
    return cmd
end

--- The reading functions of `file`, which see only `contents`, and the folders above them.
function part.file(contents)
    local function paths_like(pattern)
        local found, seen = {}, {}
        for path in pairs(contents) do
            while path do
                if not seen[path] and path:find(pattern) then
                    seen[path], found[#found + 1] = true, path
                end
                path = path:match("^(.+)[/\\]")
            end
        end
        table.sort(found)
        return found
    end
    local function below(folder)
        return "^" .. folder:gsub("[/\\]$", ""):gsub("%p", "%%%0") .. "[/\\]"
    end
    local function missing(path)
        fail(path .. ": No such file or directory (os error 2)")
    end

    local file = {}
    function file.exists(path)
        return contents[path] ~= nil or #paths_like(below(path)) > 0
    end
    function file.read(path)
        return contents[path] or missing(path)
    end
    function file.stat(path)
        local is_file = contents[path] ~= nil
        local status = { size = #(contents[path] or ""), is_file = is_file, is_dir = not is_file, is_symlink = false }
        status.mode, status.modified, status.accessed = is_file and "644" or "755", 0, 0
        return file.exists(path) and status or nil
    end
    function file.list(folder)
        return file.exists(folder) and paths_like(below(folder) .. "[^/\\]+$") or missing(folder)
    end
    function file.glob(glob)
        assert(not glob:find("%[") and not glob:find("%*%*"), "h.files knows only * and ?: replace file.glob yourself")
        local wildcards = { ["*"] = "[^/\\]*", ["?"] = "[^/\\]" }
        return paths_like("^" .. glob:gsub("%p", function(character)
            return wildcards[character] or ("%" .. character)
        end) .. "$")
    end
    return file
end

return part
