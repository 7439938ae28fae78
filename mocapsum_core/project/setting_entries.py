"""A project's settings as named entries, so that two copies can be joined entry by entry."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec import structs

from mocapsum_core.project.model import Lane, Project

T = TypeVar("T")

GROUPS = ("options", "corrections", "beats")
TAKE = "take"


def entries_of(project: Project) -> dict[str, Any]:
    """Everything but the lanes' contents. What is unset has no entry."""
    entries: dict[str, Any] = {
        TAKE: (tuple(Path(path).name for path in project.take.paths), project.take.content_hash),
        "lane order": tuple(lane.id for lane in project.lanes),
        "label order": tuple(label.code for label in project.vocabulary),
        "pairing order": tuple(pairing.id for pairing in project.pairings),
        "blind_for": project.blind_for,
        "pack": project.pack,
    }
    entries = {key: value for key, value in entries.items() if value}
    for group in GROUPS:
        settings = getattr(project, group)
        defaults = structs.asdict(type(settings)())
        for name, value in structs.asdict(settings).items():
            if value != defaults[name]:
                entries[f"{group}/{name}"] = value
    entries |= {f"tag/{name}": value for name, value in project.tags.items()}
    entries |= {f"label/{label.code}": label for label in project.vocabulary}
    entries |= {f"pairing/{pairing.id}": pairing for pairing in project.pairings}
    # By name, since the path changes when the folder is moved.
    namesakes: Counter[str] = Counter()
    for link in project.media:
        name = Path(link.path).name
        namesakes[name] += 1
        entries[f"media/{name}/{namesakes[name]}"] = link
    return entries


def project_from(entries: Mapping[str, Any], lanes: Sequence[Lane]) -> Project:
    """The inverse of `entries_of`, but for the link to the take."""

    def within(group: str) -> dict[str, Any]:
        prefix = group + "/"
        return {key.removeprefix(prefix): value for key, value in entries.items() if key.startswith(prefix)}

    empty = Project()
    groups = {group: structs.replace(getattr(empty, group), **within(group)) for group in GROUPS}
    return Project(
        vocabulary=tuple(_in_order(within("label"), entries.get("label order", ()))),
        media=tuple(within("media").values()),
        pairings=tuple(_in_order(within("pairing"), entries.get("pairing order", ()))),
        tags=within("tag"),
        blind_for=entries.get("blind_for", ""),
        pack=entries.get("pack"),
        lanes=_in_order({lane.id: lane for lane in lanes}, entries.get("lane order", ())),
        **groups,
    )


def _in_order(values: Mapping[str, T], order: Iterable[str]) -> list[T]:
    """Those that `order` does not name come last."""
    return [values[key] for key in dict.fromkeys([*order, *values]) if key in values]
