local h, t = dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "made_up.lua")))
local json = require("json")

local PAGE = t.config.url .. "?per_page=100&page="

local function entry(tag, fields)
    local name = "tool-" .. tag:gsub("^v", "") .. "-linux.zip"
    local result = fields or {}
    result.tag_name = tag
    result.assets =
        { { name = name, browser_download_url = "https://a.test/" .. name, digest = "sha256:" .. t.sha256 } }
    return result
end

--- A full page of v2.3 to v2.1, then a page with 1.0, and then an empty one.
local function serve_many()
    local page, page_url = { entry("v2.3"), entry("v2.2"), entry("v2.1") }, t.config.url .. "?per_page=3&page="
    h.replace(require("upstream"), "page_size", 3)
    t.configure({ tags = { "{version}", "v{version}", "*" } })
    t.router.serve({
        [page_url .. 1] = json.encode(page),
        [page_url .. 2] = {
            status_code = 200,
            body = json.encode({ entry("1.0") }),
            headers = { Link = '<3>; rel="next"' },
        },
        [page_url .. 3] = { status_code = 200, body = "[]", headers = { Link = '<2>; rel="prev"' } },
        [t.config.url .. "/tags/v0.2"] = json.encode(entry("v0.2")),
        [t.config.url .. "/tags/0.1"] = json.encode(entry("0.1")),
        [t.config.url .. "/tags/*"] = { status_code = 404 },
    })
end

h.cases(function(case)
    case("skips drafts and tags that are no version, and takes GitHub's word on prereleases", function()
        local page =
            { entry("v5.0", { draft = true }), entry("v4.0", { prerelease = true }), entry("nightly"), entry("v1.0") }
        t.router.serve({ [PAGE .. 1] = json.encode(page) })
        h.equal(t.listed(), { "1.0", "4.0" })
        h.matches(t.choose("latest"), { url = "https://a.test/tool-1.0-linux.zip", checksum = t.sha256 })
    end)

    case("lists every page", function()
        serve_many()
        h.equal(t.listed(), { "2.3", "2.2", "2.1", "1.0" })
    end)

    case("lists by their tags the releases that the API cuts off", function()
        local upstream, refs = require("upstream"), {}
        for index, tag in ipairs({ "v0.9", "v1.5", "v2.0", "v2.5", "nightly" }) do
            refs[index] = { ref = "refs/tags/" .. tag }
        end
        h.replace(upstream, "page_size", 2)
        h.replace(upstream, "most_listed", 3)
        t.configure({ url = "https://a.test/releases", tags = { "v{version}" } })
        local page = { entry("v3.0"), entry("v2.0"), { tag_name = "v1.5", assets = { { name = "notes.txt" } } } }
        t.router.serve({
            ["*&page=1"] = json.encode(page),
            ["*&page=2"] = { status_code = 422 },
            ["https://a.test/git/matching-refs/tags"] = json.encode(refs),
        })
        h.equal(t.listed(), { "3.0", "2.0", "0.9" })
    end)

    for typed, expected in pairs({
        ["latest"] = { version = "2.3", requests = 1 },
        ["2.2"] = { version = "2.2", requests = 1 },
        ["0.2"] = { version = "0.2", requests = 2 },
        ["0.1"] = { version = "0.1", requests = 3 },
        ["1"] = { version = "1.0", requests = 5 },
    }) do
        case(typed .. " takes " .. expected.requests .. " of the hour's requests", function()
            serve_many()
            h.equal({ version = t.choose(typed).version, requests = #t.router.requests }, expected)
        end)
    end

    case("gives up on pages that never end", function()
        h.replace(require("upstream"), "most_pages", 3)
        t.router.serve({ ["*"] = { status_code = 200, body = "[]", headers = { link = '<next>; rel="next"' } } })
        h.fails("the list of releases never ends", t.listed)
    end)

    case("explains a download with no URL", function()
        t.router.serve({ [PAGE .. 1] = '[{"tag_name": "1.0", "assets": [{"name": "tool-1.0-linux.zip"}]}]' })
        h.fails("an entry has no browser_download_url", function()
            t.choose("1.0")
        end)
    end)

    case("sends GITHUB_TOKEN to the API alone", function()
        local function headers_with(variables)
            t.router.serve({ ["*"] = json.encode({ entry("v1.0") }) })
            h.env(variables)
            t.listed()
            return t.router.requests[1].headers
        end
        t.configure({ url = "https://api.github.com/repos/a/b/releases" })
        h.matches(headers_with({ GITHUB_TOKEN = "secret" }), { Authorization = "Bearer secret" })
        h.equal(headers_with({}).Authorization, nil)
        h.equal(t.router.requests[1].headers.Accept, "application/vnd.github+json")
        h.equal(headers_with({ GITHUB_TOKEN = "secret", MIRROR = "https://mirror.test" }).Authorization, nil)
    end)

    case("sends a token to GitHub Enterprise only if it is that server's", function()
        local function token_with(variables)
            t.router.serve({ ["*"] = json.encode({ entry("v1.0") }) })
            h.env(variables)
            t.listed()
            return t.router.requests[1].headers.Authorization
        end
        h.equal(token_with({ GITHUB_TOKEN = "own" }), nil)
        h.equal(token_with({ GITHUB_TOKEN = "own", GITHUB_API_URL = "https://a.test/api/v3" }), "Bearer own")
        t.configure({ token_variable = "GITHUB_TOKEN" })
        h.equal(token_with({ GITHUB_TOKEN = "other" }), nil)
        t.configure({ token_variable = "OWN" })
        h.equal(token_with({ OWN = "own\r\n", GITHUB_TOKEN = "other" }), "Bearer own")
        h.equal(token_with({ OWN = "", GITHUB_TOKEN = "own", GITHUB_API_URL = "https://a.test/api/v3" }), "Bearer own")
        h.equal(token_with({ GITHUB_TOKEN = "other", GITHUB_API_URL = "https://api.github.com" }), nil)
    end)

    for name, failure in pairs({
        ["the hourly limit"] = { { status_code = 403, headers = { ["X-RateLimit-Remaining"] = "0" } }, "rate limit" },
        ["a pause"] = { { status_code = 403, headers = { ["Retry-After"] = "60" } }, "rate limit" },
        ["the secondary limit"] = { { status_code = 403, body = "a secondary rate limit" }, "set GITHUB_TOKEN" },
        ["too many requests"] = { { status_code = 429 }, "set GITHUB_TOKEN" },
        ["a refusal"] = { { status_code = 403, body = '{"message": "Not from here"}' }, "HTTP 403 (Not from here)" },
        ["a bad token"] = { { status_code = 401 }, "HTTP 401; check GITHUB_TOKEN" },
        ["a private repository"] = { { status_code = 404 }, "HTTP 404; check GITHUB_TOKEN" },
        ["a refused first page"] = { { status_code = 422 }, "HTTP 422" },
        ["a release with no tag"] = { '[{"assets": []}]', "an entry has no tag_name" },
        ["an asset with no name"] = { '[{"tag_name": "1", "assets": [{"size": 1}]}]', "an entry has no name" },
    }) do
        case("explains " .. name, function()
            t.router.serve({ [PAGE .. 1] = failure[1] })
            h.fails(failure[2], t.listed)
        end)
    end
end)
