"""Reading groups and tags from file names, so that nothing has to be said once for each take."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from mocapsum_core.errors import MocapError


def groups_like(example: Sequence[str], names: Sequence[str]) -> list[list[str]]:
    """Every set of `names` that differ as those of `example` do: x_a.bvh and x_b.bvh, y_a.bvh and y_b.bvh."""
    before = _shared_start(example)
    after = _shared_start([name[before:][::-1] for name in example])
    parts = [name[before : len(name) - after] for name in example]
    # The letters on either side say where the part sits, which keeps the a of "salsa" out of it.
    left, right = example[0][:before][-1:], example[0][len(example[0]) - after :][:1]
    place = re.compile(f"(?<={re.escape(left) or '^'}){re.escape(parts[0])}(?={re.escape(right) or '$'})")
    free, groups = set(names), []
    for name in names:
        for found in reversed(list(place.finditer(name))):
            group = [name[: found.start()] + part + name[found.end() :] for part in parts]
            if free.issuperset(group):
                free.difference_update(group)
                groups.append(group)
                break
    return groups


def _shared_start(texts: Sequence[str]) -> int:
    """How many letters at the start of all are the same."""
    alike = [len(set(letters)) == 1 for letters in zip(*texts, strict=False)]
    return [*alike, False].index(False)


def tags_in_name(template: str, name: str) -> dict[str, str]:
    """The tags that a template such as `{dance}_{performer}_*` reads from a take's name, less its suffix.

    A template without a slash is matched against the file's name alone. Empty if it does not fit.
    """
    pieces = re.split(r"(\{[^{}]+\}|\*)", template)
    keys = [piece[1:-1] for piece in pieces[1::2] if piece != "*"]
    if not keys or len(pieces) > 17 or "" in pieces[2:-1:2]:
        raise MocapError(
            "A template has up to eight {tags} or *, with text between them: {dance}_{performer}_*"
        )
    pattern = re.escape(pieces[0])
    for placeholder, text in zip(pieces[1::2], pieces[2::2], strict=True):
        pattern += "[^/]*?" if placeholder == "*" else "([^/]+?)"
        pattern += re.escape(text)
    path = PurePosixPath(name)
    found = re.fullmatch(pattern, str(path.with_suffix("")) if "/" in template else path.stem)
    return dict(zip(keys, found.groups(), strict=True)) if found else {}
