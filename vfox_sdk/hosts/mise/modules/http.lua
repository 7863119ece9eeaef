-- The `http` module. Each `try_` function does the work, and the one without that prefix raises its failure.
local rt, python = ...
local values = rt.use("hosts/mise/values")

local function read_headers(given, name)
    local headers = {}
    for key, value in next, given == nil and {} or values.table(given, "`headers` of " .. name) do
        key = values.text(key, "header name in " .. name)
        value = values.text(value, "value of the header " .. key)
        if not string.find(key, "^[%w_!#$%%&'*+.^`|~-]+$") then
            values.fail("invalid HTTP header name: " .. key, "crash")
        elseif string.find(value, "[%z\1-\8\10-\31\127]") then
            values.fail("failed to parse header value of " .. key, "crash")
        end
        headers[string.lower(key)] = value
    end
    return headers
end

local function read_request(request, name)
    values.table(request, "argument #1 to " .. name)
    return values.text(request.url, "`url` of " .. name), read_headers(request.headers, name)
end

--- Calls a service that sends a request. mise yields while it waits, which it need not for a URL that it refuses.
local function send(service, detail, url, headers)
    local problem = python("url_problem", url)
    if problem then
        return nil, problem
    end
    values.wait()
    return python(service, detail, url, headers)
end

local function try_request(method, request, name)
    local status, headers_or_problem, body = send("request", method, read_request(request, name))
    if not status then
        return nil, headers_or_problem
    end
    -- The fields are set one by one, as mise does, which decides the order of `pairs`.
    local response = {}
    response.status_code = status
    response.headers = headers_or_problem
    response.body = body
    return response, nil
end

local function or_raise(result, problem)
    return result or values.fail(problem)
end

local function download_file(...)
    local request, path = ...
    if type(request) ~= "table" then
        values.abort("the request of http.download_file is no table")
    end
    local url, headers = read_request(request, "download_file")
    if select("#", ...) < 2 then
        values.abort("http.download_file was given no path")
    end
    or_raise(send("download", values.any_text(path, "argument #2 to download_file"), url, headers))
end

local function try_download_file(...)
    local request, path = ...
    if type(request) ~= "table" then
        return nil, "first argument must be a table"
    end
    local url, headers = read_request(request, "try_download_file")
    if select("#", ...) < 2 or (type(path) == "string" and not values.to_text(path)) then
        return nil, "second argument must be a string path"
    end
    local saved, problem = send("download", values.any_text(path, "argument #2 to try_download_file"), url, headers)
    return saved, problem
end

return {
    open = function()
        return {
            get = function(request)
                return or_raise(try_request("GET", request, "get"))
            end,
            try_get = function(request)
                return try_request("GET", request, "try_get")
            end,
            head = function(request)
                return or_raise(try_request("HEAD", request, "head"))
            end,
            try_head = function(request)
                return try_request("HEAD", request, "try_head")
            end,
            download_file = download_file,
            try_download_file = try_download_file,
        }
    end,
}
