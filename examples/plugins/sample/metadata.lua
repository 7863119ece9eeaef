PLUGIN = {}

PLUGIN.name = "sample"
PLUGIN.version = "1.0.0"
PLUGIN.description = "A small plugin to copy from"
PLUGIN.homepage = "https://example.com"
PLUGIN.license = "MIT"
PLUGIN.legacyFilenames = { ".example-version" }
