"""The upstreams that the manual's examples talk to, on a loopback server."""

from fake_github import FakeGitHub

GUM_FILES = [
    *(f"gum_{{version}}_{system}_{arch}.tar.gz" for system in ("Linux", "Darwin") for arch in ("x86_64", "arm64")),
    "gum_{version}_Windows_x86_64.zip",
]


def serve_examples(server):
    """Adds the routes, and gives the variables that lead a command to them."""
    server.routes["/releases"] = '{"versions": ["1.2.3", "1.2.0", "1.0.0"]}'
    gum = FakeGitHub("charmbracelet/gum", description="A tool for shell scripts", origin=server.url)
    for tag in ("v0.16.0", "v0.15.2"):
        gum.publish(tag, GUM_FILES, inside="{stem}/gum", checksums="checksums.txt")
    gum.serve_on(server)
    # An example that asks any other host gets this server's refusal.
    proxies = {"HTTPS_PROXY": server.url, "https_proxy": server.url}
    return {"GITHUB_API_URL": server.url, "VFOX_SAMPLE_MIRROR": server.url, **proxies}
