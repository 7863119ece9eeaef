"""Files on vfox: lines that are read before they are asked for, the size limit, and files left open."""

import io
import os
import random
import tracemalloc

import pytest
from support import needs_posix

from vfox_sdk import LimitError, load_plugin, shell
from vfox_sdk.model import limits


def line_of(stream, longest=-1):
    line = stream.readline(longest)
    return line[:-1].removesuffix(b"\r") if line.endswith(b"\n") else line or None


STEPS = {
    "file:read()": line_of,
    'file:read("*l")': line_of,
    "next_line()": lambda stream: line_of(stream, 4096),
    "file:read(3)": lambda stream: stream.read(3) or None,
    "tostring(file:seek())": lambda stream: b"%d" % stream.tell(),
}


@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_reads_gives_the_files_own_bytes(lua, tmp_path, seed):
    chance = random.Random(seed)
    lengths = chance.choices([0, 1, 30, 4094, 4095, 4096, 40_000], [9, 9, 40, 1, 1, 1, 0.3], k=300)
    content = b"".join(b"x" * length + chance.choice([b"\n", b"\r\n", b"\r\r\n", b"\0\n"]) for length in lengths) + b"e"
    (tmp_path / "file").write_bytes(content)
    steps = chance.choices(list(STEPS), [20, 20, 20, 1, 1], k=400)
    stream = io.BytesIO(content)
    expected = [STEPS[step](stream) for step in steps]
    body = "".join(f'seen[#seen + 1] = {step} or "nil" ' for step in steps)
    seen = lua(f"""local file = io.open([[{tmp_path / "file"}]])
        local next_line, seen = file:lines(), {{}}
        {body} return table.concat(seen, "|")""")
    assert seen.split("|") == ["nil" if value is None else value.decode() for value in expected]


def test_a_write_after_a_line_lands_after_that_line(lua, tmp_path):
    (tmp_path / "file").write_bytes(b"one\ntwo\nthree\n")
    code = f'local file = io.open([[{tmp_path / "file"}]], "r+") file:read() file:write("TWO") return file:read("*a")'
    assert lua(code) == "\nthree\n"
    assert (tmp_path / "file").read_bytes() == b"one\nTWO\nthree\n"


def test_a_closed_file_gives_no_more_lines(lua):
    code = """local file = io.tmpfile() file:write("a\\nb\\n") file:seek("set") file:read() file:close()
        return select(2, pcall(file.read, file))"""
    assert "file is closed" in lua(code)


@pytest.mark.parametrize("format", ['"*l"', '"*a"', "1e12"])
def test_a_read_stops_at_the_limit(lua, tmp_path, monkeypatch, format):
    monkeypatch.setattr(limits, "BODY_SIZE", 8 * limits.MIB)
    with open(tmp_path / "file", "wb") as file:
        file.truncate(50 * limits.MIB)
    lua("io.tmpfile():read() return ''")
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="limit of 8 MiB"):
            lua(f"io.open([[{tmp_path / 'file'}]]):read({format})")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 1.25 * limits.BODY_SIZE


def test_popen_gives_nil_for_a_command_that_cannot_start(lua):
    assert lua('return tostring((io.popen("\\0")))', commands=shell) == "nil"


@pytest.mark.parametrize("key", ["[1]", ".name"])
def test_a_file_takes_no_field(lua, key):
    assert "userdata" in lua(f"return select(2, pcall(function() io.tmpfile(){key} = 9 end))")


@needs_posix("/dev/fd")
def test_files_that_are_never_closed_do_not_pile_up(make_plugin):
    path = make_plugin("""function PLUGIN:PreUse()
        for i = 1, 1000 do io.open(RUNTIME.pluginDirPath .. "/main.lua"):read() end
        return { version = "" }
    end""")
    before = len(os.listdir("/dev/fd"))
    with load_plugin(path) as plugin:
        plugin.pre_use("")
        assert len(os.listdir("/dev/fd")) - before < 300
    assert len(os.listdir("/dev/fd")) <= before
