"""Compiled loops: plain arrays in and out, with no labels and no pandas."""
