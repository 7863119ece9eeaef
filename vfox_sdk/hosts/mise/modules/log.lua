-- The `log` module. `print` is its `info`.
local rt, python = ...
local values = rt.use("hosts/mise/values")
local part = {}

function part.log(level, ...)
    if not python("is_shown", level) then
        return
    end
    local texts = { ... }
    for i = 1, select("#", ...) do
        local ok, text = rt.settle(pcall(rt.globals.tostring, texts[i]))
        texts[i] = ok and values.to_text(text) or "?"
    end
    -- Before the plugin loads, it is a test that prints.
    local prefix = rt.plugin_folder and "[" .. rt.plugin_folder .. "] " or ""
    python("write", prefix .. table.concat(texts, "\t") .. "\n")
end

function part.open()
    local module = { info = rt.print }
    for _, level in ipairs({ "trace", "debug", "warn", "error" }) do
        module[level] = function(...)
            part.log(level, ...)
        end
    end
    return module
end

return part
