"""Turning capture files into a `Recording`: a module a format, and `loading.read_take` over them all."""
