"""Work out a plugin's config from a repository: `release_fit` from its releases' files, `link_fit` from one link.

All the guessing happens here, once. The generated Lua only looks names up.
"""
