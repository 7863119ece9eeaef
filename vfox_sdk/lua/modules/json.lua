-- The `json` module.
local rt, python = ...

return {
    open = function()
        return rt.lazily({
            decode = function(source)
                source = rt.text(source, 1, "decode")
                if rt.after_decode then
                    return rt.after_decode(python("decode", source))
                end
                return python("decode", source)
            end,
        }, "lua/modules/json_encoder", "encode")
    end,
}
