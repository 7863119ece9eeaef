dofile((debug.getinfo(1, "S").source:gsub("[^/\\]+$", "expect.lua")))
local html = require("html")

local page = html.parse([[<!doctype html><div id=a class="x Y" lang=en-US><!-- a>b & --><p>one <b>Two</b></p><p> </p>
<ul><li>1<li class=y>2<ul><li><a href="v1.zip" data-k="a b">z</a></ul><li>3</ul></div>
<input type=checkbox checked><noscript><p>n</p></noscript><pre>

x</pre><script>a<b</script>]])

-- Each selector, with the text of its matches. One that cascadia refuses matches nothing.
for selector, text in pairs({
    ["#a > p:first-child"] = "one Two",
    ["p:empty"] = " ",
    ["[href#=(\\d)]"] = "z",
    ["a[href!=q][data-k~=b][href*='']"] = "z",
    ["[href='V1.ZIP' i]"] = "z",
    ["[href='V1.ZIP']"] = "",
    ["[href$=.zip]"] = "",
    ["li:nth-last-child(-n + 2):not(.y)"] = "z3",
    ["li:haschild(a)"] = "z",
    ["li:has(div a)"] = "2zz",
    ["p:containsOwn(two), b:containsOwn(two)"] = "Two",
    ["li:matches(^\\d$)"] = "13",
    ["li:matches((?<)"] = "",
    ["li:first"] = "",
    [":is(p)"] = "",
    ["b:lang(en-us), .\\79  a:link"] = "z",
    ["noscript p"] = "",
    ["li.y ~ li /* c */"] = "3",
}) do
    local found = page:find(selector):text()
    assert(found == text, selector .. " gave " .. found)
end

-- Markup, attributes, and bytes that are not UTF-8
same("<!-- a>b &amp; --><p>one <b>Two</b></p>", page:find("div:has(b)"):html():sub(1, 39))
same("<noscript><p>n</p></noscript><pre>\n\nx</pre><script>a<b</script>", page:find("body"):html():match("<noscript.*"))
same("userdata", type(page))
same("", page:find(":checked"):attr("checked"))
same("nil", page:find("a"):attr("HREF"))
same("a\255é", html.parse("<p>a\255&eacute;"):find("p"):text())
same("\254", html.parse("<p id=\254>"):find("p"):attr("id"))
fails("userdata", page.find, "p")

-- Enough rows for answers to come in batches, ragged ones and nested tables among them.
for _, nested in ipairs({ "", "<td><table><tr><td>inner</table>" }) do
    local rows = {}
    for i = 1, 200 do
        rows[i] = "<tr id=r" .. i .. ">" .. ("<td><b>" .. i .. "é</b>"):rep(i % 4) .. (i == 100 and nested or "")
    end
    local seen = 0
    html.parse("<p><b>outside</b><table id=t>" .. table.concat(rows)):find("tr"):each(function(_, row)
        local number = tonumber((row:attr("id") or ""):sub(2))
        if number then
            seen = seen + 1
            local cell = number .. "é"
            same(cell:rep(number % 4), row:find("b"):text())
            same(number % 4 > 1 and cell or "", row:find("b"):eq(1):text())
        else
            same("inner", row:find("td"):text())
        end
    end)
    same("200", seen)
end

-- A selection is userdata.
local links = page:find("a")
same("nil", links[1])
fails("attempt to index", function()
    links[2] = 9999
end)
fails("__len undefined", function()
    return #links
end)
