-- The `html` module. Python holds each page, and an element is known here by its number in that page.
local rt, python = ...

-- The handles of the pages that Lua has collected. Python frees them at the next parse.
local collected = {}
-- Lua does not feel the memory that pages take in Python, so we make it collect after this much text.
local BYTES_BETWEEN_COLLECTIONS = 8 * 2 ^ 20
local bytes_since_collection = 0

--- Userdata that lives as long as any element of a page does.
local function lifetime_of(handle)
    local lifetime = newproxy(true)
    getmetatable(lifetime).__gc = function()
        collected[#collected + 1] = handle
    end
    return lifetime
end

--- An element has `page` and `index`, and fetches `name` and `attributes` when they are first read.
local ELEMENT = {
    __index = function(element, field)
        if field == "name" or field == "attributes" then
            element[field] = python(field, element.page.handle, element.index)
            return element[field]
        end
    end,
}

local function element_of(page, index)
    local element = page.elements[index]
    if not element then
        element = setmetatable({ page = page, index = index }, ELEMENT)
        page.elements[index] = element
    end
    return element
end

local methods = {}
local SELECTION = { __index = methods }

--- As on mise, a selection shows its elements as `nodes`, and the first as `node`.
function methods.new(elements)
    return setmetatable({ nodes = elements, node = elements[1] }, SELECTION)
end
local new_selection = methods.new

function methods:find(selector)
    local scope = self.node or rt.fail("attempt to index field 'node' (a nil value): find on an empty selection")
    if type(selector) ~= "string" or selector == "" then
        return new_selection({})
    end
    local found, problem = python("select", scope.page.handle, scope.index, selector)
    if not found then
        -- mise's module is written in Lua, so its errors are strings.
        rt.fail(problem)
    end
    for position = 1, #found do
        found[position] = element_of(scope.page, found[position])
    end
    return new_selection(found)
end

function methods:first()
    return new_selection({ self.nodes[1] })
end

function methods:eq(position)
    return new_selection({ self.nodes[position + 1] })
end

function methods:each(visit)
    for position, element in ipairs(self.nodes) do
        visit(position - 1, new_selection({ element }))
    end
end

function methods:text()
    local element = self.node
    return element and python("content", element.page.handle, element.index) or ""
end

function methods:attr(name)
    if not self.node then
        return ""
    end
    return self.node.attributes[name]
end

--- The handles that Python may free before it parses a page of this size.
local function take_collected(size)
    bytes_since_collection = bytes_since_collection + size
    if bytes_since_collection > BYTES_BETWEEN_COLLECTIONS then
        bytes_since_collection = 0
        collectgarbage()
    end
    local handles = collected
    collected = {}
    return handles
end

local function parse(source)
    source = tostring(source)
    local handle = python("parse", source, take_collected(#source))
    local page = { handle = handle, elements = {}, lifetime = lifetime_of(handle) }
    -- mise's `parse` leaves the methods in this global, whatever the plugin kept there.
    rawset(rt.globals, "Node", methods)
    return new_selection({ element_of(page, 0) })
end

return {
    open = function()
        return { parse = parse }
    end,
}
