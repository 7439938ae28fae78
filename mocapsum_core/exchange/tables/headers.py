"""What the columns of an annotation table mean, from the headings that people give them."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal, NamedTuple

from mocapsum_core.exchange.fields import HEADINGS

Edge = Literal["start", "end", "stop", "duration"]
"""An `end` frame or index is the last one inside; a `stop` is just past it. In time they are the same."""
Unit = Literal["frame", "index", "s", "ms", "min", ""]
"""Empty where the heading does not say."""


class Position(NamedTuple):
    edge: Edge
    unit: Unit


def _words(text: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text[:300])
    bare = "".join(
        c for c in unicodedata.normalize("NFKD", spaced.casefold()) if not unicodedata.combining(c)
    )
    return re.findall(r"[^\W_]+", bare)


_EDGES: dict[Edge, list[str]] = {
    "start": _words("start starts begin beginning from onset onsets in first αρχή έναρξη από"),
    "end": _words("end ends to until offset offsets out last finish τέλος λήξη έως"),
    "stop": ["stop"],
    "duration": _words("duration length dur διάρκεια"),
}
_UNITS: dict[Unit, list[str]] = {
    "frame": _words("frame frames keyframe keyframes καρέ πλαίσιο"),
    "index": _words("index indices idx"),
    "ms": _words("ms msec millisecond milliseconds"),
    "s": _words("s ss sec secs second seconds δευτερόλεπτα δευτ"),
    "min": _words("min mins minute minutes λεπτά"),
}
_TIME = _words("time times timestamp timecode t χρόνος στιγμή")
_FILLER = _words("key no nr num number of at the h hh m mm f ff fff sss αριθμός")
_SYNONYMS = {
    "label": "label labels code pose posture step move figure action activity event annotation behavior "
    "behaviour pattern class category tag name text ετικέτα στάση βήμα πόζα κίνηση",
    "note": "note notes comment comments remark remarks description σημείωση σημειώσεις σχόλιο σχόλια",
    "annotator": "annotator author rater coder expert observer",
    "dancer": "dancer χορευτής participant subject",
    "lane": "lane tier track",
}
_SYNONYM_WORDS = {
    word: (detail, preference)
    for detail, words in _SYNONYMS.items()
    for preference, word in enumerate(_words(words))
}
_OWN_HEADINGS = {" ".join(_words(heading)): (heading, 0) for heading in HEADINGS}
_KNOWN_HEADINGS = _OWN_HEADINGS | _SYNONYM_WORDS


def is_spelling_of(heading: str, name: str) -> bool:
    """`Label Name` and `LABEL_NAME` are both `label_name`."""
    return _words(heading) == _words(name)


@lru_cache(maxsize=4096)
def position_of(heading: str) -> Position | None:
    """`Start time (s)` is the start in seconds. A mark's one position counts as its start."""
    words = [word for word in _words(heading) if word not in _FILLER]
    if "in" in words[1:-1]:  # time in seconds
        words.remove("in")
    edges = [edge for edge, names in _EDGES.items() if set(names) & set(words)]
    units = [unit for unit, names in _UNITS.items() if set(names) & set(words)]
    known = {*_TIME, *(name for names in (*_EDGES.values(), *_UNITS.values()) for name in names)}
    if not words or not known.issuperset(words) or len(edges) > 1:
        return None
    if "ms" in units and "s" in units:  # ELAN's ss.msec
        units.remove("ms")
    if set(_TIME) & set(words):
        units.append("s")
    return Position(edges[0] if edges else "start", units[0] if units else "")


@lru_cache(maxsize=4096)
def detail_of(heading: str) -> tuple[str, int] | None:
    """Our name for a column of text, and how good a heading this is for it: 0 is best."""
    words = _words(heading)
    if " ".join(words) not in _OWN_HEADINGS:
        words = [word for word in words if word not in ("key", "dance")]
        if len(words) == 2 and words[1] in ("name", "label", "code"):
            words.pop()
    return _KNOWN_HEADINGS.get(" ".join(words))
