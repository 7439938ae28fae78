"""What stands between a script and the public functions: paths are opened, and wrong arguments refused.

The functions themselves take exact values, such as a `Recording` and its `Corrections`, and most lie below
the layers that can open a file. `mocapsum_core/__init__.py` passes each of them through `calling.public`,
which reads its annotations, so a new function needs nothing more than its line in `__init__.pyi`.
"""
