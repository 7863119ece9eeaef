PLUGIN = {}

PLUGIN.name = "toolbox"
PLUGIN.version = "1.0.0"
PLUGIN.description = "A small backend plugin to copy from: it installs any tool of one registry"
PLUGIN.homepage = "https://example.com"
PLUGIN.license = "MIT"
