"""When two spellings are one name: of an annotator, a dancer or a lane."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

# Greek capitals are written without their accent, and a Turkish capital i keeps its dot.
_LOST_WITH_CASE = re.compile("(?<=[α-ω])\u0301|(?<=[α-ω]\u0308)\u0301|(?<=i)\u0307")


@lru_cache(maxsize=4096)
def name_key(name: str) -> str:
    """What all spellings of a name share, whatever their letter case, Unicode form and spacing."""
    folded = normalize("NFKD", normalize("NFKD", name).upper().casefold())
    return " ".join(_LOST_WITH_CASE.sub("", folded).split())


def same_name(first: str, second: str) -> bool:
    return name_key(first) == name_key(second)


def usual_spellings(names: Iterable[str]) -> dict[str, str]:
    """For each of `names`, the commonest spelling of that name among them, or else the first."""
    counts = Counter(names)
    usual: dict[str, str] = {}
    for name, _ in counts.most_common():
        usual.setdefault(name_key(name), name)
    return {name: usual[name_key(name)] for name in counts}
