-- Pattern-defeating quicksort, asking the comparator what Go's `sort.Sort` asks, in the same order: that decides
-- where ties end up, and what a comparator that is no true order gives. Ranges are [low, high), from 1.
local _, python = ...
local floor = math.floor

return function(items, less, size, insertion_sort)
    local function swap(i, j)
        items[i], items[j] = items[j], items[i]
    end

    local function heap_sort(low, high)
        local function sink(node, count)
            while 2 * node + 1 < count do
                local child = 2 * node + 1
                if child + 1 < count and less(items[low + child], items[low + child + 1]) then
                    child = child + 1
                end
                if not less(items[low + node], items[low + child]) then
                    return
                end
                swap(low + node, low + child)
                node = child
            end
        end
        for node = floor((high - low - 1) / 2), 0, -1 do
            sink(node, high - low)
        end
        for count = high - low - 1, 0, -1 do
            swap(low, low + count)
            sink(0, count)
        end
    end

    -- How many of the samples for a pivot were out of order: none suggests a sorted range, all twelve a reversed one.
    local inversions

    local function median(a, b, c)
        if less(items[b], items[a]) then
            a, b, inversions = b, a, inversions + 1
        end
        if less(items[c], items[b]) then
            b, inversions = c, inversions + 1
        end
        if less(items[b], items[a]) then
            b, inversions = a, inversions + 1
        end
        return b
    end

    local function choose_pivot(low, high)
        local quarter = floor((high - low) / 4)
        local a, b, c = low + quarter, low + 2 * quarter, low + 3 * quarter
        inversions = 0
        if high - low >= 50 then
            a = median(a - 1, a, a + 1)
            b = median(b - 1, b, b + 1)
            c = median(c - 1, c, c + 1)
        end
        return median(a, b, c)
    end

    --- Moves up to five stray items of a long range, and says whether that sorted it.
    local function fix_nearly_sorted(low, high)
        local i = low + 1
        for _ = 1, 5 do
            while i < high and not less(items[i], items[i - 1]) do
                i = i + 1
            end
            if i == high or high - low < 50 then
                return i == high
            end
            swap(i, i - 1)
            local j = i - low >= 2 and i - 1 or 1
            while j > 1 and less(items[j], items[j - 1]) do
                swap(j, j - 1)
                j = j - 1
            end
            j = i + 1
            while j < high and less(items[j], items[j - 1]) do
                swap(j, j - 1)
                j = j + 1
            end
        end
        return false
    end

    --- Moves the items that pass `goes_left(item, pivot)` to just after the pivot at `low`.
    --- Gives the last of them, and whether nothing had to move.
    local function split(low, high, goes_left)
        local pivot, i, j, untouched = items[low], low + 1, high - 1, true
        while true do
            while i <= j and goes_left(items[i], pivot) do
                i = i + 1
            end
            while i <= j and not goes_left(items[j], pivot) do
                j = j - 1
            end
            if i > j then
                return j, untouched
            end
            items[i], items[j] = items[j], items[i]
            i, j, untouched = i + 1, j - 1, false
        end
    end

    local function not_after(item, pivot)
        return not less(pivot, item)
    end

    --- After too many lopsided splits, a range gets a heap sort.
    local function quicksort(low, high, bad_splits_left)
        local balanced, untouched = true, true
        while high - low > 12 do
            local count = high - low
            if bad_splits_left == 0 then
                return heap_sort(low, high)
            elseif not balanced then
                -- Break up the pattern that led to the lopsided split.
                for i, offset in ipairs(python("scatter", count)) do
                    swap(low + 2 * floor(count / 4) - 2 + i, low + offset)
                end
                bad_splits_left = bad_splits_left - 1
            end
            local pivot = choose_pivot(low, high)
            if inversions == 12 then
                -- The range seems to be descending, so reverse it.
                for i = 0, floor(count / 2) - 1 do
                    swap(low + i, high - 1 - i)
                end
                pivot, inversions = high - 1 - (pivot - low), 0
            end
            if balanced and untouched and inversions == 0 and fix_nearly_sorted(low, high) then
                return
            end
            local repeats_previous = low > 1 and not less(items[low - 1], items[pivot])
            swap(low, pivot)
            if repeats_previous then
                -- The pivot is the least item here, so all that equal it are in place.
                low = split(low, high, not_after) + 1
            else
                local middle
                middle, untouched = split(low, high, less)
                swap(middle, low)
                balanced = math.min(middle - low, high - middle) >= floor(count / 8)
                if middle - low < high - middle then
                    quicksort(low, middle, bad_splits_left)
                    low = middle + 1
                else
                    quicksort(middle + 1, high, bad_splits_left)
                    high = middle
                end
            end
        end
        insertion_sort(items, less, low, high)
    end

    local _, bits_of_size = math.frexp(size)
    quicksort(1, size + 1, bits_of_size)
end
