"""Requests and their answers: the seam, what every host's client shares, and the real network."""
