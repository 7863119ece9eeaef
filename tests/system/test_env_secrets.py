"""Whatever an env hook fetches is secret, and a plugin works as well on the values that are made up for it."""

import base64
import gzip
import json
import re
import shutil
import subprocess

import pytest
from support import read_tree, write_tree

from vfox_sdk import CommandResult, LuaError, Response, Router, load_plugin, record, replay

SECRET = "marmot-Quilt-7731-fjord"
PRELUDE = """
local cmd, http, json = require("cmd"), require("http"), require("json")
local function get(path, headers) return http.get({ url = "https://vault.test/" .. path, headers = headers }) end
local function export(value) return { { key = "OUT", value = value } } end
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "recordings" / "r.json"


@pytest.fixture
def env_plugin(tmp_path):
    def make(body):
        hook = f"{PRELUDE}function PLUGIN:MiseEnv(ctx)\n{body}\nend"
        files = {"metadata.lua": 'PLUGIN = { name = "p", version = "1" }', "hooks/mise_env.lua": hook}
        return write_tree(tmp_path / "plugin", files)

    return make


@pytest.fixture
def replayed(env_plugin, path):
    """Records a hook, and gives the value that it exports in a replay."""

    def run(routes, body='return export(get("all").body)', env=None, **context):
        plugin = env_plugin(body)
        router = Router(routes if isinstance(routes, dict) else {"*": routes})
        with record(path, router) as http, load_plugin(plugin, env=env or {}, http=http) as live:
            live.mise_env(**context)
        with load_plugin(plugin, env=env or {}, http=replay(path)) as again:
            return again.mise_env(**context).env[0].value

    return run


def stored(path):
    return b"".join(read_tree(path.parent).values()).decode(errors="replace")


def outline(text):
    return re.sub(r"(?i)madeup[a-z]{10}", "@@", text)


def encoded(text):
    return base64.b64encode(text.encode()).decode()


DOCUMENTS = {
    "JSON": '{"DB_PW": "%s", "enabled": true, "none": null}',
    "nested JSON": '{"data":{"items":[{"hashSalt":["%s"]}]}}',
    "JSON in a string": r'{"SecretString": "{\"db_pw\": \"%s\"}"}',
    "JSON that was cut off": '{"first": "%s", "last": "%s',
    "JSON lines": '{"alpha":"%s"}\n{"beta":"%s"}\n',
    "names beside values": '[{"name": "DB_PW", "value": "%s"}, {"label": "salt", "value": "%s"}]',
    "assignments in JSON": '{"Env": ["DB_PW=%s"]}',
    "dotenv": "DB_PW=%s\r\nsalt='%s'\r\n# %s\r\n",
    "exports": "export DB_PW=\"%s\"\nset -gx SALT %s;\n$env:PEPPER = '%s'\n",
    "variables that end in zero bytes": "DB_PW=%s\0HASH_SALT=%s\0",
    "YAML": "database:\n  pw: %s\n  salts:\n    - %s\n  notes: |\n    %s\n",
    "TOML": '[database]\npw = "%s"\n',
    "XML": '<Result><Item kind="%s">%s</Item></Result>',
    "form": "pw=%s&salt=%s",
    "table": "DB_PW\t%s\nHASH_SALT\t%s\n",
    "columns": "db_pw      %s\nhash_salt  %s\n",
    "unusual names": '{"AES256_KEY": "%s", "DBPassword": "%s", "apiV2Key": "%s", "I18N_KEY_2024": "%s"}',
    "bare line": "%s\n",
    "sentence": "logged in with %s.",
    "URL": "postgres://user:%s@localhost/%s?mode=%s",
}


@pytest.mark.parametrize("document", DOCUMENTS.values(), ids=DOCUMENTS)
def test_names_and_structure_stay_and_the_values_go(replayed, path, document):
    body = 'return export((get("all").body:gsub("%z", "<zero>")))'
    assert outline(replayed(document.replace("%s", SECRET), body)) == document.replace("%s", "@@").replace(
        "\0", "<zero>"
    )
    assert not re.search("marmot|Quilt|fjord", stored(path))


VALUES = {
    "words": "correct-horse-battery",
    "public words, joined": "secret-token-value",
    "capitals": "SUPER_SECRET_VALUE",
    "signs": "p@ss:w/rd#1!x",
    "an equals sign": "Xy=9fk2Lm",
    "base64 of bytes": "q83v/7+jx0Zk9PwRt6Yv3A==",
    "not ASCII": "пароль-密码",
    "base64 by chance": "dgxgcwsr",
    "base64 of public words by chance": "YSBhOmEh",
    "short": "x9z",
}


@pytest.mark.parametrize("value", VALUES.values(), ids=VALUES)
@pytest.mark.parametrize("document", ['{"DB_PW": "%s"}', "DB_PW=%s\n", "%s"], ids=["JSON", "dotenv", "bare"])
def test_a_value_of_any_shape_becomes_one_word(replayed, document, value):
    assert outline(replayed(document % value)) == document % "@@"


KINDS = {
    "number": (48291377, r"4\d{7}"),
    "fraction": (3.14159, r"4\d\d\.5"),
    "hex": ("c41f09be7a6d4e02b8d35f19", r"facade[0-9a-f]{18}"),
    "UUID": ("3f2b8c1e-9d4a-4e7b-8a6f-1c2d3e4f5a6b", r"facade00-0000-4000-8000-[0-9a-f]{12}"),
    "address": ("172.16.9.4", r"10(\.\d\d){3}"),
    "time": ("2027-03-14T17:22:54.123456+02:00", r"2099-01-01T00:00:00\.000\+00:00"),
    "time in a header's form": ("Sun, 14 Mar 2027 17:22:54 GMT", "Thu, 01 Jan 2099 00:00:00 GMT"),
    "list": ("bob:hunter22", r"madeup\w+:madeup\w+"),
    "version": ("2.31.0", r"2\.31\.0"),
    "count": (12, "12"),
}


@pytest.mark.parametrize(("value", "pattern"), KINDS.values(), ids=KINDS)
def test_a_made_up_value_is_of_the_same_kind(replayed, value, pattern):
    made_up = json.loads(replayed(json.dumps({"token": value})))["token"]
    assert type(made_up) is type(value)
    assert re.fullmatch(pattern, str(made_up))


@pytest.mark.parametrize("refusal", ["#key ~= 23", "key:len() < 20", "#key <= 21"])
def test_a_made_up_value_has_the_length_that_the_plugin_asks_for(replayed, refusal):
    assert replayed(SECRET, f'local key = get("all").body; assert(not ({refusal})); return export("fits")') == "fits"


def test_base64_is_opened(replayed):
    data = json.loads(replayed(json.dumps({"data": encoded(f"DB_PW={SECRET}\n")})))["data"]
    assert outline(base64.b64decode(data).decode()) == "DB_PW=@@\n"


def test_wrapped_base64_is_opened(replayed):
    wrapped = base64.encodebytes(f"DB_PW={SECRET}\n".encode() * 4).decode()
    assert outline(base64.b64decode(replayed(wrapped)).decode()) == "DB_PW=@@\n" * 4


def test_a_private_key_keeps_its_first_and_last_line(replayed):
    key = "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
    assert outline(replayed(key % "MIIEvQIBADANBg/kqhkiG9w0\nBAQEF+AASCBKcw==")) == key % "@@"


def test_base64_that_ends_as_an_assignment_does_is_a_value(replayed):
    assert outline(replayed("salts:\n  - qzvbnmxwrtyplkj=\n")) == "salts:\n  - @@\n"


@pytest.mark.parametrize("field", ["SECRET_KEY", "KEY", "secretKey"])
def test_a_key_of_the_other_kind_is_a_value_beside_a_field_called_value(replayed, field):
    assert "sesame" not in replayed(json.dumps({field: "open_sesame", "value": 1}))


def test_a_key_that_is_no_name_is_a_value(replayed):
    assert outline(replayed(json.dumps({SECRET: True}))) == '{"@@": true}'


def test_a_header_is_made_up(replayed, path):
    answer = Response(200, "", {"X-Lease": SECRET, "Content-Type": "text/plain"})
    assert outline(replayed(answer, 'return export(get("all").headers["x-lease"])')) == "@@"
    assert "text/plain" in stored(path)


@pytest.mark.parametrize(
    "answer",
    [
        Response(200, gzip.compress(SECRET.encode()), {"Content-Encoding": "gzip"}),
        Response(200, SECRET.encode("utf-16")),
        Response(200, b"\0\xff" + SECRET.encode()),
    ],
    ids=["gzip", "UTF-16", "binary"],
)
def test_a_download_in_any_form(replayed, path, tmp_path, answer):
    target = tmp_path / "download"
    replayed(answer, f'http.download_file({{ url = "https://vault.test/" }}, [[{target}]]) return export("")')
    assert target.read_bytes().replace(b"\0", b"").lstrip(b"\xff\xfe").startswith(b"madeup")


SENDING = {
    "in a path": 'get("items/" .. id)',
    "in a query": 'get("items?id=" .. id)',
    "under a credential's name": 'get("items?token=" .. id)',
    "in a header": 'get("items", { ["X-Vault-Token"] = id })',
    "in capitals": 'get("items/" .. id:upper())',
    "escaped": """get("items/" .. id:gsub("%W", function(c) return ("%%%02X"):format(c:byte()) end))""",
    "with an ending": 'get("items/" .. id .. ".json")',
}


@pytest.mark.parametrize("request_", SENDING.values(), ids=SENDING)
def test_a_value_that_is_sent_on_leads_to_its_own_answer(replayed, path, request_):
    def item(request):
        return Response(200, "1" if "marmot" in f"{request.url} {request.headers}".lower() else "2")

    # The replay asks for one of the two, so their order can't be what tells them apart.
    body = f"""for _, id in ipairs(json.decode(get("ids").body)) do
        if os.getenv("ALL") or _ == 2 then answer = {request_} end
    end return export(answer.body)"""
    replayed({"*/ids": json.dumps([SECRET, "heron#Velvet!2048x"]), "*": item}, body, env={"ALL": "1"})
    assert not re.search("(?i)marmot|heron|velvet", stored(path))
    with load_plugin(path.parent.parent / "plugin", env={}, http=replay(path)) as plugin:
        assert plugin.mise_env().env[0].value == "2"


def test_a_value_that_is_cut_before_it_is_sent_on(replayed, path):
    assert (
        replayed({"*/id": SECRET, "*": "ok"}, 'return export(get("items/" .. get("id").body:sub(3, 15)).body)') == "ok"
    )
    assert "Quilt" not in stored(path)


def test_a_redirect_and_a_variable_in_the_path(replayed, path):
    routes = {"*/acme": Response(302, headers={"Location": f"https://vault.test/{SECRET}/acme/1"}), "*": "ok"}
    assert replayed(routes, 'return export(get(os.getenv("TEAM")).body)', env={"TEAM": "acme"}) == "ok"
    assert "marmot" not in stored(path)


def test_the_same_value_gets_the_same_stand_in(replayed):
    values = json.loads(
        replayed(json.dumps({"url": "redis://:p%40ss%231x%21@localhost", "pw": "p@ss#1x!", "pin": "zz9"}))
    )
    assert values["url"] == f"redis://:{values['pw']}@localhost"
    assert values["pin"] != values["pw"]


def test_other_secrets_give_the_same_recording(replayed, path):
    replayed(json.dumps({"DB_PW": SECRET, "PIN": 482913, "at": "2027-01-04 17:17:54"}))
    first = stored(path)
    replayed(json.dumps({"DB_PW": "x9$Kq!z@22#", "PIN": 771203, "at": "2028-11-23 09:41:07"}))
    assert stored(path) == first


def test_a_new_secret_leaves_the_stand_ins_of_the_others(replayed):
    before = json.loads(replayed(json.dumps({"DB_PW": SECRET})))
    assert json.loads(replayed(json.dumps({"API_PW": "hunter22", "DB_PW": SECRET})))["DB_PW"] == before["DB_PW"]


def test_the_words_of_the_source_the_options_and_the_project_stay(replayed, tmp_path):
    project = write_tree(tmp_path / "project", {"compose.yaml": "ports: [5433]"})
    body = 'local pattern = "^staging%-(.*)", "walrus"; return export(get("all").body)'
    result = replayed("walrus north 5433 staging-api other", body, options={"region": "north"}, config_root=project)
    assert outline(result) == "walrus north 5433 staging-@@ @@"


@pytest.mark.parametrize(
    "name", [".env", "mise.local.toml", "secrets.json", "unlock.sh", ".cache/values", "ignored.txt"]
)
def test_a_private_file_of_the_project_makes_no_word_public(replayed, tmp_path, name):
    project = write_tree(tmp_path / "project", {name: SECRET, ".gitignore": "ignored.txt"})
    if name == "ignored.txt":
        subprocess.run([shutil.which("git") or pytest.skip("needs git"), "init", "-q", project], check=True)
    assert outline(replayed(SECRET, config_root=project)) == "@@"


def test_a_credential_in_the_project_is_not_public(replayed, tmp_path):
    project = write_tree(tmp_path / "project", {"mise.toml": f'[env]\n_.vault = {{ token = "{SECRET}" }}'})
    assert outline(replayed(SECRET, config_root=project)) == "@@"


def test_a_secret_option_makes_no_word_public(replayed):
    assert outline(replayed(SECRET, options={"auth": {"token": SECRET}})) == "@@"


FAILURES = {
    "a body": 'error("bad: " .. get("all").body)',
    "a body that is cut short": 'error("bad: " .. get("all").body:sub(1, 18))',
    "a header": 'error(get("all").headers["x-lease"])',
    "a value in the next URL": 'get("items/" .. get("all").body:sub(7)); error("no")',
    "a command's output": 'error(cmd.exec("vault"))',
    "a value in the next command": 'cmd.exec("use -p" .. cmd.exec("vault")); error("no")',
    "what a failed command says": 'cmd.exec("fail")',
    "what a command says besides": 'io.popen("fail"):read("*a"); error("no")',
    "a file": 'error(require("file").read(ctx.options.file))',
    "a file that C reads": 'error(io.open(ctx.options.file):read("*a"))',
    "what is printed": 'print(get("all").body); error("no")',
    "a result of the wrong shape": 'return get("all").body',
}


@pytest.mark.parametrize("body", FAILURES.values(), ids=FAILURES)
def test_no_error_or_trace_shows_a_fetched_value(env_plugin, tmp_path, capfd, body):
    def commands(command):
        return CommandResult(1, "", f"opened with {SECRET}") if command.line == "fail" else CommandResult(0, SECRET)

    file, trace = write_tree(tmp_path, {"written": SECRET}) / "written", []
    http = Router({"*": Response(200, f"DB_PW={SECRET}", {"X-Lease": SECRET})})
    with (
        load_plugin(env_plugin(body), env={}, http=http, commands=commands, trace=trace.append) as plugin,
        pytest.raises(Exception, match="MiseEnv") as caught,
    ):
        plugin.mise_env(options={"file": str(file)})
    assert not re.search(
        "marmot|Quilt",
        f"{caught.value} {caught.value.activity} {trace} {plugin.commands} {plugin.requests} {capfd.readouterr()}",
    )


@pytest.mark.parametrize(
    "value",
    [
        "-----BEGIN KEY-----\nAAAAmarmotAAAA\nBBBBQuiltBBBB\n-----END KEY-----",
        "a\nQuilt",
        "ämarmot",
        "1.2-marmot",
        "1987-06-05",
    ],
    ids=["a key's lines", "after an escape", "with an escape", "after a version", "a date"],
)
def test_an_error_that_quotes_json_shows_no_part_of_a_value(env_plugin, value):
    http = Router({"*": json.dumps({"DB_PW": value})})
    with (
        load_plugin(env_plugin('error(get("all").body)'), env={}, http=http) as plugin,
        pytest.raises(LuaError) as caught,
    ):
        plugin.mise_env()
    assert re.search('"DB_PW": ".*REDACTED', str(caught.value))
    assert not re.search("marmot|Quilt|1987", str(caught.value))


def test_only_a_folders_placeholder_stays(replayed):
    assert "marmot" not in replayed('{"DB_PW": "{{marmot}}"}')


def test_an_error_keeps_its_ordinary_words(env_plugin):
    def locked(command):
        return CommandResult(1, "", "error: you are not signed in")

    with (
        load_plugin(env_plugin('cmd.exec("op read")'), env={}, commands=locked) as plugin,
        pytest.raises(LuaError, match="error: you are not signed in"),
    ):
        plugin.mise_env()


def test_the_result_has_the_real_value_and_its_repr_has_not(env_plugin):
    with load_plugin(env_plugin('return export(get("all").body)'), env={}, http=Router({"*": SECRET})) as plugin:
        result = plugin.mise_env()
    assert result.env[0].value == SECRET
    assert SECRET not in repr(result)
