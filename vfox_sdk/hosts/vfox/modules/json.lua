-- The `json` module.
local rt, python = ...

return {
    open = function()
        return rt.lazily({
            decode = function(source)
                return python("decode", rt.text(source, 1, "decode"))
            end,
        }, "hosts/vfox/modules/json_encoder", "encode")
    end,
}
