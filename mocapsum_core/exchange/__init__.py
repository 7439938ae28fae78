"""Annotations in; annotations, motion, pictures and reports out.

`importing` and `exporting` are the two entrances, and `formats` lists every export. A family of formats has
a folder: `tables`, `elan`, `c3d` and `motion`. `fields` turns a mark's fields into cells and back.
"""
