"""What a point's name says: its subject, its side, and the place on the body."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from string import ascii_uppercase
from typing import Any

from mocapsum_core.body.model import Part, Side

_UNLABELLED = re.compile(
    r"(\*\d+|unlabell?ed.*|unidentified.*|unnamed.*|u_?\d+|new \d{4}|#|)( \(\d+\))?", re.I
)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_A-Za-z]+")
_SIDE_WORDS: dict[str, Side] = {"l": "left", "left": "left", "r": "right", "right": "right"}
_OTHER_SIDE = {"l": "r", "r": "l"}
LONGEST_NAME = 200
_NAMES_SHOWN = 30


@dataclass(frozen=True)
class Landmark:
    name: str
    part: Part
    height: float | None
    """Metres above the floor in a standing adult; None for the arms, which may be anywhere."""
    hanging: float | None
    """The same for the arms, at rest."""
    patterns: tuple[re.Pattern[str], ...]


@dataclass(frozen=True)
class ParsedName:
    """What one point's name says."""

    side: Side
    stem: str
    """The name in lower case, without its side or punctuation."""
    landmark: Landmark | None
    rank: int
    """Of the pattern that matched: the lower, the better this point stands for the landmark."""

    @property
    def part(self) -> Part:
        return self.landmark.part if self.landmark else "unknown"

    @property
    def is_pelvis(self) -> bool:
        return self.landmark is not None and self.landmark.name == "pelvis"


@cache
def anatomy() -> dict[str, Any]:
    resource = files("mocapsum_resources") / "marker_sets" / "anatomy.toml"
    return tomllib.loads(resource.read_text(encoding="utf-8"))


@cache
def _landmarks() -> list[Landmark]:
    return [
        Landmark(
            name,
            entry["part"],
            entry.get("height"),
            entry.get("hanging"),
            tuple(map(re.compile, entry["names"])),
        )
        for name, entry in anatomy()["landmarks"].items()
    ]


@lru_cache(maxsize=4096)
def _landmark_of(stem: str) -> tuple[Landmark | None, int]:
    for landmark in _landmarks():
        for rank, pattern in enumerate(landmark.patterns):
            if pattern.fullmatch(stem):
                return landmark, rank
    return None, 0


def is_unlabelled(name: str) -> bool:
    return bool(_UNLABELLED.fullmatch(without_subject(name).strip()))


def letter(index: int) -> str:
    """The name of a dancer who has none: A, B, ..., Z, AA, BB."""
    return ascii_uppercase[index % 26] * (index // 26 + 1)


def dancer_title(name: str) -> str:
    """A dancer's name as people are shown it: "Dancer 2" for B, since letters name figures."""
    if len(name) == 1 and name in ascii_uppercase:
        return f"Dancer {ascii_uppercase.index(name) + 1}"
    return f"Dancer {name}" if len(name) == 1 else name


def listed(names: Sequence[str], most: int = _NAMES_SHOWN) -> str:
    """For a sentence. A very long list ends with a count of the rest."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def unique(names: Iterable[str]) -> tuple[str, ...]:
    """A repeated name becomes `name (2)`, and a blank one `*7` after its column."""
    taken: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for column, given in enumerate(names):
        name = base = given or f"*{column}"
        while name in taken:
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        taken[name] = None
    return tuple(taken)


def parse_names(names: Sequence[str]) -> list[ParsedName]:
    """For one subject's points, since a lone L or R is a side only if the other side is there too."""
    spelled = [_words(name) for name in names]
    while prefix := _common_prefix(spelled):
        spelled = [words[1:] if len(words) > 1 and words[0] == prefix else words for words in spelled]
    joined = {"".join(words) for words in spelled}
    sided = [_side_and_stem(words, joined) for words in spelled]
    return [ParsedName(side, stem, *_landmark_of(_unambiguous(side, stem))) for side, stem in sided]


def without_subject(name: str) -> str:
    """`LFHD` of `Anna:LFHD`."""
    return name.rpartition(":")[2]


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(without_subject(name[-LONGEST_NAME:]))]


def _unambiguous(side: Side, stem: str) -> str:
    """T1 and S1 are vertebrae, but RT1 and RS1 are markers of the thigh and shank."""
    if side != "centre" and re.fullmatch(r"[ts]\d+", stem):
        return "thigh" if stem[0] == "t" else "shank"
    return stem


def _common_prefix(spelled: list[list[str]]) -> str | None:
    """A word that starts most names, such as `Bip01` or a performer's, says nothing about any."""
    starts = Counter(words[0] for words in spelled if len(words) > 1 and words[0] not in _SIDE_WORDS)
    common = [word for word, count in starts.items() if count > max(3, 0.6 * len(spelled)) and word != "face"]
    always = [word for word in ("body", "pose") if word in starts]
    return next(iter(common + always), None)


def _side_and_stem(words: list[str], all_names: set[str]) -> tuple[Side, str]:
    whole = "".join(words)
    if re.fullmatch(r"l[1-5](s1)?", whole) and f"r{whole[1:]}" not in all_names:
        return "centre", whole  # a vertebra
    for index, word in enumerate(words):
        if word in _SIDE_WORDS and len(words) > 1:
            return _SIDE_WORDS[word], "".join(words[:index] + words[index + 1 :])
    if spelled_out := re.fullmatch(r"(left|right)(.+)|(.+)(left|right)", whole):
        return _SIDE_WORDS[spelled_out[1] or spelled_out[4]], spelled_out[2] or spelled_out[3]
    first, last = whole[:1], whole[-1:]
    if first in _OTHER_SIDE and _OTHER_SIDE[first] + whole[1:] in all_names:
        return _SIDE_WORDS[first], whole[1:]
    if last in _OTHER_SIDE and whole[:-1] + _OTHER_SIDE[last] in all_names:
        return _SIDE_WORDS[last], whole[:-1]
    if first in _OTHER_SIDE and _landmark_of(whole[1:])[0] and not _landmark_of(whole)[0]:
        return _SIDE_WORDS[first], whole[1:]
    return "centre", whole


def derived_points(names: Sequence[str]) -> set[int]:
    """Points that a model computed, such as the tips of a segment's axes."""
    plain = [without_subject(name).lower() for name in names]
    present = set(plain)
    found = set()
    for rule in anatomy()["derived"]:
        if present.issuperset(rule["when"].split()):
            found |= {point for point, name in enumerate(plain) if re.fullmatch(rule["names"], name)}
    return found
