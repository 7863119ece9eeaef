"""Drive the sample plugin from Python, with a stand-in for HTTP."""

from pathlib import Path

from vfox_sdk import Request, Response, Sdk, load_plugin

SAMPLE = Path(__file__).parent / "plugins" / "sample"


def http(request: Request) -> Response:
    """Stands in for the upstream."""
    if request.url == "https://example.com/releases":
        return Response(200, body='{"versions": ["1.2.3", "1.2.0"]}')
    return Response(404)


with load_plugin(SAMPLE, os="linux", arch="amd64", env={}, http=http) as plugin:
    print(plugin.metadata.name, [release.version for release in plugin.available()])
    print(plugin.pre_install("latest"))
    print(plugin.env_keys(Sdk("sample", "1.2.3", "/opt/sample")))
    print(plugin.requests)
