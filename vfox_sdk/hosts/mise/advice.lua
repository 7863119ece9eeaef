-- What to do about the errors that mise's own ways cause, whose words don't say.
local rt = ...
local part = {}

local ADVICE = {
    ["attempt to yield across"] = rt.release()
        .. " makes no request under `pcall`, or while a file loads."
        .. " Call `http.try_get` in a hook, and it returns a failure.",
    ["attempt to concatenate [^\n]*a userdata value"] = "on mise, a module's error and JSON's null are userdata."
        .. " Use `tostring` for the error, and test a decoded field's `type`.",
}

--- The failure, with a line of advice if there is any.
function part.added_to(failure)
    for pattern, advice in next, ADVICE do
        if string.find(failure.message, pattern) and not string.find(failure.message, advice, 1, true) then
            failure.message = failure.message .. "\n  hint: " .. advice
        end
    end
    return failure
end

return part
