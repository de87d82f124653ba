"""Bundled robots and their trained gaits."""
