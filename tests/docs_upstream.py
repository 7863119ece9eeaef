"""The upstreams that the manual's examples talk to, on a loopback server."""


def serve_examples(server):
    """Adds the routes, and gives the variables that lead a command to them."""
    server.routes["/releases"] = '{"versions": ["1.2.3", "1.2.0", "1.0.0"]}'
    return {"VFOX_SAMPLE_MIRROR": server.url}
