_min_copier_version: "9.19"
_subdirectory: plugin
_envops:
  keep_trailing_newline: true
  trim_blocks: true
  lstrip_blocks: true
  # Each template runs once, so optimising it only costs time.
  optimized: false

# These are the author's from the start, so an update leaves them alone.
_skip_if_exists:
  - /lib/config.lua
  - /metadata.lua
  - /vfox-sdk.toml
  - /tests/fixtures/recording.json
  - /tests/plugin_test.lua

# Which files each kind gets.
_exclude:
  - |
    {% if template == "existing" %}
    /hooks
    /lib
    /tests/fixtures
    /metadata.lua
    /README.md
    /LICENSE
    /stylua.toml
    /.git[ai]*
    {% elif template == "mise-env" %}
    /hooks/*
    !/hooks/mise_*
    /lib/*
    !/lib/dotenv.lua
    !/lib/paths.lua
    /tests/fixtures
    {% else %}
    /hooks/mise_*
    /lib/dotenv.lua
    /lib/paths.lua
    {% endif %}
  - |
    {% if template == "mise-backend" %}
    /hooks/*
    !/hooks/backend_*
    {% else %}
    /hooks/backend_*
    /lib/backend.lua
    {% endif %}
  - "{{ '/types' if has_own_types }}"
  - "{{ '/.luarc.json' if has_own_types }}"
  - "{{ '/.github/workflows/release.yml' if template in ('existing', 'mise-backend', 'mise-env') }}"
  # A plugin that has seen its real upstream needs no made-up one.
  - "{{ '/tests/fixtures' if platforms is defined and platforms }}"

template:
  type: str
  choices: [github-releases, json-index, html-index, mise-backend, mise-env, existing]
  default: github-releases

name:
  type: str
  qmark: "?"
  help: The plugin's name, as in `vfox install NAME`
  default: "{{ _folder_name | regex_replace('(?i)^(vfox|mise)-', '') }}"
  validator: >-
    {% if not name | regex_search('\\A[a-zA-Z][a-zA-Z0-9_-]{0,63}\\Z') %}
    a name starts with a letter, and has up to 64 letters, digits, hyphens and underscores
    {% endif %}

description:
  type: str
  qmark: "?"
  help: One line about the plugin
  default: >-
    {{ {"mise-backend": "Install tools with mise", "mise-env": "Set variables from a file with mise"}.get(template)
    or "Install " ~ name ~ " with vfox or mise" }}
  when: "{{ template != 'existing' }}"
  validator: >-
    {% if not description.strip() or description | regex_search('[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ud800-\\udfff]') %}
    a description must not be empty, nor hold control characters
    {% endif %}

repo:
  type: str
  qmark: "?"
  help: The GitHub repository that publishes the tool, as OWNER/NAME
  default: example/{{ name }}
  when: "{{ template == 'github-releases' }}"
  validator: >-
    {% set owner = '[A-Za-z0-9][A-Za-z0-9_-]*/' if forge | default('github') == 'github' else '([A-Za-z0-9._-]+/)+' %}
    {% if not repo | regex_search('\\A' ~ owner ~ '(?!\\.+\\Z)[A-Za-z0-9._-]+\\Z') %}
    write the repository as OWNER/NAME
    {% endif %}

index_url:
  type: str
  qmark: "?"
  help: >-
    The URL of the {{ "directory listing" if template == "html-index" else "JSON list of releases" }}{{
    ", with {tool} for a tool's name" if template == "mise-backend" }}
  default: >-
    https://example.com/{{ "{tool}" if template == "mise-backend" else name }}/{{
    "index.json" if template != "html-index" }}
  when: "{{ template in ('json-index', 'html-index', 'mise-backend') }}"
  validator: >-
    {% set url = index_url | replace("{tool}", "tool") if template == "mise-backend" else index_url %}
    {% if not url | regex_search('\\Ahttps?://[A-Za-z0-9.:\\[\\]-]+(/([A-Za-z0-9._~!$&()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*)?\\Z') %}
    give an http or https URL with no login, and with spaces and other special characters percent-encoded
    {% endif %}

asset_pattern:
  type: str
  qmark: "?"
  help: A download's file name, using {version}, {os}, {arch} and {ext}
  default: "{{ '{tool}' if template == 'mise-backend' else name }}-{version}-{os}-{arch}.{ext}"
  when: "{{ template not in ('existing', 'mise-env') }}"
  validator: >-
    {% set pattern = asset_pattern | replace("{tool}", "tool") if template == "mise-backend" else asset_pattern %}
    {% if not pattern | regex_search('\\A([A-Za-z0-9._+-]|\\{(version|os|arch|ext)\\})+\\Z') %}
    a pattern has letters, digits, . _ + - and the placeholders {version}, {os}, {arch} and {ext}
    {% endif %}

executable:
  type: str
  qmark: "?"
  help: The name of the program in the download, without .exe
  default: "{{ '{tool}' if template == 'mise-backend' else name }}"
  when: "{{ template in ('github-releases', 'json-index', 'html-index') }}"
  validator: >-
    {% if not executable | regex_search('\\A[A-Za-z0-9_][A-Za-z0-9._+-]*\\Z') %}
    give the program's file name, with no folder and no space
    {% endif %}

command:
  type: str
  qmark: "?"
  help: A command that shows that an install works, for `plugin smoke` and CI
  default: "{{ executable ~ ' --version' if template in ('github-releases', 'json-index', 'html-index') else '' }}"
  when: "{{ template in ('github-releases', 'json-index', 'html-index') }}"
  validator: >-
    {% if not command.strip() or command | regex_search('[\\x00-\\x1f\\x7f\\ud800-\\udfff]') %}
    a command must not be empty, nor hold control characters
    {% elif command | regex_replace("\"[^\"]*\"|'[^']*'", "") | regex_search("[\"']") %}
    a quote in the command is never closed
    {% endif %}

plugin_repo:
  type: str
  qmark: "?"
  help: The GitHub repository that will hold this plugin, as OWNER/NAME
  # No account has such a name, so the plugin can't be updated from a stranger's.
  default: "YOUR_ACCOUNT/{{ 'mise' if template.startswith('mise') else 'vfox' }}-{{ name }}"
  when: "{{ template != 'existing' }}"
  validator: >-
    {% if not plugin_repo | regex_search('\\A[A-Za-z0-9][A-Za-z0-9_-]*/(?!\\.+\\Z)[A-Za-z0-9._-]+\\Z') %}
    write the plugin's repository as OWNER/NAME
    {% endif %}

# vfox-sdk gives the next answers, and asks nobody for them.

# Where CI installs the SDK from. When it is empty, the workflow reads a repository variable.
sdk_source:
  type: str
  default: ""

kind:
  type: str
  choices: [tool, backend, env]
  default: "{{ {'mise-backend': 'backend', 'mise-env': 'env'}.get(template, 'tool') }}"
  when: "{{ template == 'existing' }}"

hosts:
  type: json
  default: "{{ (['vfox', 'mise'] if kind == 'tool' else ['mise']) | to_json }}"
  when: "{{ template == 'existing' }}"

has_own_types:
  type: bool
  default: false
  when: "{{ template == 'existing' }}"

# The name of the workflow's file, which is another where the repository has a test.yml of its own.
workflow:
  type: str
  choices: [test, vfox-sdk]
  default: test
  when: "{{ template == 'existing' }}"

# The platforms that the upstream was seen to support. It is empty if nobody has looked.
platforms:
  type: json
  default: "[]"

forge:
  type: str
  choices: [github, gitlab, forgejo]
  default: github
  when: "{{ template == 'github-releases' }}"

# The variable with a token for the forge's API.
token_variable:
  type: str
  default: "{{ 'GITHUB_TOKEN' if template == 'github-releases' else '' }}"
  when: "{{ template == 'github-releases' }}"

# What the versions are read from, and whether the config has the downloads' URLs instead of a release's files.
listing:
  type: str
  choices: [files, releases, tags]
  default: files
  when: "{{ template == 'github-releases' }}"

# The parts of the library that this upstream needs.
needs:
  type: json
  default: '["all"]'
  when: "{{ template not in ('existing', 'mise-env') }}"

# The rest is for the templates' own use.

# vfox looks a plugin up by its name in lower case. The upstream's own names keep the answer's letters.
plugin_name:
  type: str
  default: "{{ name | lower }}"
  when: false

# As a shell splits it: quotes hold a word together.
command_words:
  type: json
  default: >-
    {{ command | regex_findall("(?:\"[^\"]*\"|'[^']*'|[^\\s\"'])+")
    | map("regex_replace", "\"([^\"]*)\"|'([^']*)'", "\\1\\2") | list | to_json }}
  when: false

command_is_guess:
  type: bool
  default: "{{ command == executable ~ ' --version' }}"
  when: false

by_link:
  type: bool
  default: "{{ listing != 'files' }}"
  when: false

parts:
  default: parts
  when: false

is_forge:
  type: bool
  default: "{{ template == 'github-releases' }}"
  when: false

is_github:
  type: bool
  default: "{{ is_forge and forge == 'github' }}"
  when: false

is_json:
  type: bool
  default: "{{ template in ('json-index', 'mise-backend') }}"
  when: false

is_html:
  type: bool
  default: "{{ template == 'html-index' }}"
  when: false

is_tool:
  type: bool
  default: "{{ template in ('github-releases', 'json-index', 'html-index') }}"
  when: false

is_backend:
  type: bool
  default: "{{ template == 'mise-backend' }}"
  when: false

on_vfox:
  type: bool
  default: "{{ 'vfox' in hosts }}"
  when: false

sample_tool:
  default: sample
  when: false

mirror_variable:
  type: str
  default: "VFOX_{{ name | upper | replace('-', '_') }}_MIRROR"
  when: false
