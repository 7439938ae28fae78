"""The key-frame methods and their settings. Light to import; the first is the default."""

from mocapsum_core.keyframes.parameters import COMMON
from mocapsum_core.methods import Method

METHODS = {
    method.name: method
    for method in (Method("uniform", "Evenly spaced", "The baseline that any method has to beat.", COMMON),)
}
