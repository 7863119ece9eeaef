"""The one step of Go's sort that needs 64-bit integers."""

from ....lua.vm import PartServices

_MASK = (1 << 64) - 1


class Services(PartServices):
    """The Python side of `quicksort.lua`."""

    def scatter(self, count: int) -> list[int]:
        """Three places to swap with after a lopsided split, from a xorshift generator seeded with the length."""
        state, offsets = count, []
        for _ in range(3):
            state ^= (state << 13) & _MASK
            state ^= state >> 7
            state ^= (state << 17) & _MASK
            offsets.append(state % (1 << count.bit_length()) % count)
        return offsets
