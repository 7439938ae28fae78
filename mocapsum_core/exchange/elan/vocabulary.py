"""The labels as ELAN's controlled vocabulary: a code is an entry's value, and a name its description."""

from collections.abc import Iterable, Sequence
from typing import Any
from xml.etree.ElementTree import Element

from mocapsum_core.exchange.elan.extras import type_name
from mocapsum_core.project.model import Lane
from mocapsum_core.project.vocabulary import Label
from mocapsum_core.util.text import printable

VOCABULARY = type_name("labels")
LANGUAGE = "und"
"""ISO 639-3 for "undetermined". The schema demands a language of every entry."""
_LABELLED_TYPES = (type_name("marks"), type_name("segments"))


def add_vocabulary(eaf: Any, vocabulary: Sequence[Label], lanes: Iterable[Lane]) -> None:
    """Have the lanes' tiers offer the vocabulary, and after it any other label that they use.

    Without a vocabulary the tiers stay free text.
    """
    if not vocabulary:
        return
    names = {printable(label.code): printable(label.name) for label in vocabulary}
    used = {printable(item.label) for lane in lanes for item in lane.standing() if item.label}
    eaf.add_language(LANGUAGE, "http://cdb.iso.org/lg/CDB-00130975-001", "undetermined (und)")
    eaf.add_controlled_vocabulary(VOCABULARY)
    eaf.add_cv_description(VOCABULARY, LANGUAGE, "Labels")
    for number, code in enumerate([*names, *sorted(used - names.keys())], 1):
        eaf.add_cv_entry(VOCABULARY, f"cveid{number}", [(code, LANGUAGE, names.get(code, ""))])
    for kind in _LABELLED_TYPES:
        eaf.linguistic_types[kind]["CONTROLLED_VOCABULARY_REF"] = VOCABULARY


def refer_to_entries(root: Element) -> None:
    """Tie each annotation to its entry, which pympi does not do. ELAN then follows a change of the entry."""
    entries = root.iterfind("CONTROLLED_VOCABULARY/CV_ENTRY_ML")
    ids = {entry.findtext("CVE_VALUE"): entry.attrib["CVE_ID"] for entry in entries}
    for kind in _LABELLED_TYPES:
        for annotation in root.iterfind(f"TIER[@LINGUISTIC_TYPE_REF='{kind}']/*/ALIGNABLE_ANNOTATION"):
            if entry_id := ids.get(annotation.findtext("ANNOTATION_VALUE")):
                annotation.set("CVE_REF", entry_id)


def names_in(root: Element) -> dict[str, str]:
    """The description of each value in a file's controlled vocabularies."""
    # Before version 2.8 an entry had one value, and was itself its element.
    paths = ("CONTROLLED_VOCABULARY/CV_ENTRY_ML/CVE_VALUE", "CONTROLLED_VOCABULARY/CV_ENTRY")
    values = (value for path in paths for value in root.iterfind(path))
    return {(value.text or "").strip(): value.get("DESCRIPTION", "").strip() for value in values}
