"""Set up on first use, then run mocapsum. Needs nothing but Python.

python packaging/start.py [ARGS]         mocapsum ARGS
python packaging/start.py test [ARGS]    the tests; ARGS go to pytest
python packaging/start.py lint           ruff, mypy and import-linter
python packaging/start.py benchmark      all benchmarks
python packaging/start.py bundle         the desktop bundle, in dist/

This file and interpreters.py keep to what Python 2.7 can read, so that any Python can say what is needed.
"""

import os
import sys

import interpreters

if __name__ == "__main__":
    need = interpreters.unmet_need()
    if need:
        other = interpreters.find_suitable()
        if other is None:
            sys.exit(need)
        interpreters.hand_over(other + [os.path.abspath(__file__)] + sys.argv[1:])

    import tasks

    sys.exit(tasks.run(sys.argv[1:]))
