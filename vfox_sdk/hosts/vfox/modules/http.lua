-- The `http` module.
local rt, python = ...
local plain_text = rt.plain_text

local function ask(service, name, request, detail)
    rt.tables.check(request, name)
    local url, given, headers = rawget(request, "url"), rawget(request, "headers"), {}
    if url == nil then
        return nil, "url is required"
    end
    if type(given) == "table" then
        for key, value in rt.tables.step, given do
            headers[#headers + 1] = plain_text(key)
            headers[#headers + 1] = plain_text(value)
        end
    end
    local navigator = rt.globals.VFOX_NAVIGATOR
    local agent = type(navigator) == "table" and plain_text(rawget(navigator, "userAgent") or "")
    return python(service, detail, plain_text(url), agent, table.unpack(headers))
end

local function response(status, headers, length, body)
    if not status then
        return nil, headers
    end
    local answer = { body = body, status_code = status, headers = headers, content_length = length }
    return rt.tables.with_keys(answer, "body\0status_code\0headers\0content_length")
end

return {
    open = function()
        return {
            get = function(request)
                return response(ask("request", "get", request, "GET"))
            end,
            head = function(request)
                return response(ask("request", "head", request, "HEAD"))
            end,
            download_file = function(request, path)
                if rt.text(path, 2, "download_file") == "" then
                    return "filepath is required"
                end
                local saved, problem = ask("download", "download_file", request, rt.text(path))
                if not saved then
                    return problem
                end
            end,
        }
    end,
}
