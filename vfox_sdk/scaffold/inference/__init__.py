"""Work out a plugin's config from the releases of a GitHub repository. `fit.fit_upstream` is the way in.

All the guessing happens here, once. The generated Lua only looks names up.
"""
