_min_copier_version: "9.10"
_subdirectory: plugin
_envops:
  keep_trailing_newline: true
  trim_blocks: true
  lstrip_blocks: true
# A plugin that already exists gets only the helper, a first test, the CI and the editor types.
_exclude:
  - "{{ '/hooks' if template == 'existing' }}"
  - "{{ '/lib' if template == 'existing' }}"
  - "{{ '/metadata.lua' if template == 'existing' }}"
  - "{{ '/README.md' if template == 'existing' }}"
  - "{{ '/LICENSE' if template == 'existing' }}"
  - "{{ '/stylua.toml' if template == 'existing' }}"
  - "{{ '/.git[ai]*' if template == 'existing' }}"
  - "{{ 'release.yml' if template == 'existing' }}"
  - "{{ '/tests/fixtures' if template == 'existing' }}"
  - "{{ 'setup.lua' if template == 'existing' }}"
  - "{{ 'install_test.lua' if template == 'existing' }}"
  - "{{ 'failure_test.lua' if template == 'existing' }}"
  - "{{ 'use_test.lua' if template == 'existing' }}"

template:
  type: str
  choices: [github-releases, json-index, html-index, existing]
  default: github-releases

name:
  type: str
  help: The plugin's name, as in `vfox install NAME`
  default: "{{ _folder_name | regex_replace('^vfox-', '') }}"
  validator: >-
    {% if not name | regex_search('\\A[a-zA-Z][a-zA-Z0-9_-]{0,63}\\Z') %}
    a name starts with a letter, and has up to 64 letters, digits, hyphens and underscores
    {% endif %}

description:
  type: str
  help: One line about the plugin
  default: Install {{ name }} with vfox or mise
  when: "{{ template != 'existing' }}"
  validator: >-
    {% if not description.strip() or description | regex_search('[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ud800-\\udfff]') %}
    a description must not be empty, nor hold control characters
    {% endif %}

repo:
  type: str
  help: The GitHub repository that publishes the tool, as OWNER/NAME
  default: example/{{ name }}
  when: "{{ template == 'github-releases' }}"
  validator: >-
    {% if not repo | regex_search('\\A[A-Za-z0-9][A-Za-z0-9_-]*/(?!\\.+\\Z)[A-Za-z0-9._-]+\\Z') %}
    write the repository as OWNER/NAME
    {% endif %}

index_url:
  type: str
  help: "The URL of the {{ 'JSON list of releases' if template == 'json-index' else 'directory listing' }}"
  default: "https://example.com/{{ name }}/{{ 'index.json' if template == 'json-index' }}"
  when: "{{ template in ('json-index', 'html-index') }}"
  validator: >-
    {% if not index_url | regex_search('\\Ahttps?://[A-Za-z0-9.:\\[\\]-]+(/([A-Za-z0-9._~!$&()*+,;=:@/?-]|%[0-9A-Fa-f]{2})*)?\\Z') %}
    give an http or https URL with no login, and with spaces and other special characters percent-encoded
    {% endif %}

asset_pattern:
  type: str
  help: The name of a download, with {version}, {os}, {arch} and {ext} where those go
  default: "{{ name }}-{version}-{os}-{arch}.{ext}"
  when: "{{ template != 'existing' }}"
  validator: >-
    {% if not asset_pattern | regex_search('\\A([A-Za-z0-9._+-]|\\{(version|os|arch|ext)\\})+\\Z') %}
    a pattern has letters, digits, . _ + - and the placeholders {version}, {os}, {arch} and {ext}
    {% endif %}

executable:
  type: str
  help: The program that the download holds, without .exe
  default: "{{ name }}"
  when: "{{ template != 'existing' }}"
  validator: >-
    {% if not executable | regex_search('\\A[A-Za-z0-9_][A-Za-z0-9._+-]*\\Z') %}
    give the program's file name, with no folder and no space
    {% endif %}

# Where CI installs the SDK from. When it is empty, the workflow reads a repository variable.
sdk_source:
  type: str
  default: ""

parts:
  default: parts
  when: false

is_github:
  type: bool
  default: "{{ template == 'github-releases' }}"
  when: false

is_json:
  type: bool
  default: "{{ template == 'json-index' }}"
  when: false

is_html:
  type: bool
  default: "{{ template == 'html-index' }}"
  when: false

mirror_variable:
  type: str
  default: "VFOX_{{ name | upper | replace('-', '_') }}_MIRROR"
  when: false
