"""A report replaces only an earlier one of its own kind."""

import pytest
from support import LOAD, cli, read_tree, write_tree

from vfox_sdk import InputError, run_tests

# How the reports of version 0.1.0 start.
EARLIER = {
    "junit": '<?xml version="1.0" encoding="utf-8"?>\n<testsuites tests="1" failures="0" errors="0" time="0.0010">\n',
    "lcov": "TN:\nSF:/plugin/main.lua\nBRF:0\nBRH:0\nDA:1,1\nLF:1\nLH:1\nend_of_record\n",
    "coverage_html": '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Coverage</title>\n<style>\n'
    ":root { color-scheme: light dark; font: 15px system-ui, sans-serif }\n",
}
OTHERS = ["PLUGIN = {}", "<!DOCTYPE html>\n<title>Coverage</title>", '<?xml version="1.0"?><project/>', "TN:start()"]


@pytest.fixture
def plugin(make_plugin):
    return make_plugin(files={"tests/a_test.lua": LOAD})


def place_for(option, folder):
    return folder if option == "coverage_html" else folder / "index.html"


@pytest.mark.parametrize("option", EARLIER)
def test_a_file_of_another_kind_is_refused_before_the_run(plugin, tmp_path, option):
    for content in [*OTHERS, *(text for kind, text in EARLIER.items() if kind != option), b"\x89\0\0\xff"]:
        folder, events = write_tree(tmp_path / "out", {"index.html": content}), []
        before = read_tree(folder)
        with pytest.raises(InputError, match=r"will not replace .*index\.html"):
            run_tests(plugin, listeners=[events.append], **{option: place_for(option, folder)})
        assert events == []
        assert read_tree(folder) == before


@pytest.mark.parametrize("option", EARLIER)
def test_an_earlier_report_or_an_empty_file_is_replaced(plugin, tmp_path, option):
    earlier = EARLIER[option]
    for content in (earlier, earlier.replace("\n", "\r\n").encode("utf-16"), earlier.encode("utf-8-sig"), ""):
        folder = write_tree(tmp_path / "out", {"index.html": content})
        # The second run meets the report of the first.
        for _ in range(2):
            run_tests(plugin, **{option: place_for(option, folder)})
            assert ("a_test.lua" if option == "junit" else "main.lua") in (folder / "index.html").read_text("utf-8")


def test_a_run_that_is_cut_short_leaves_no_earlier_report(plugin, tmp_path):
    def interrupt(event):
        raise KeyboardInterrupt

    run_tests(plugin, junit=tmp_path / "junit.xml")
    with pytest.raises(KeyboardInterrupt):
        run_tests(plugin, junit=tmp_path / "junit.xml", listeners=[interrupt])
    assert not (tmp_path / "junit.xml").exists()


def test_a_path_that_names_a_folder_is_no_report(plugin, tmp_path):
    with pytest.raises(InputError, match="is a directory"):
        run_tests(plugin, junit=f"{tmp_path}/reports/")


@pytest.mark.parametrize(
    "options",
    [
        ["--junit", "out", "--lcov", "./OUT"],
        ["--junit", "out", "--coverage-html", "out"],
        ["--lcov", "out/index.html", "--coverage-html", "out"],
        ["--junit", "out", "--record", "out"],
    ],
)
def test_two_outputs_may_not_share_a_place(plugin, options):
    done = cli("plugin", "test", *options, cwd=plugin)
    assert done.returncode == 1
    assert "cannot write both" in done.stderr
    assert not (plugin / "out").exists()
