"""Marker sets, vocabularies, templates and icons, read through importlib.resources."""
