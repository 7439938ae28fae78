"""The one check of a saved file's format version."""

import msgspec

from mocapsum_core.errors import MocapError


class NewerFormat(MocapError):
    """A later mocapsum wrote the file."""


class _Header(msgspec.Struct):
    format_version: int


class _OptionalHeader(msgspec.Struct):
    format_version: int = 1


def check_version(version: int, newest: int, file_name: str) -> None:
    """Raise `NewerFormat` if `version` is later than the `newest` that this mocapsum reads."""
    if version > newest:
        raise NewerFormat(
            f"{file_name} was saved by a newer mocapsum (format {version}); update mocapsum to open it."
        )


def checked_version(document: str | bytes, newest: int, file_name: str) -> int:
    """The `format_version` of a JSON document, read and checked before a later layout can confuse the rest.

    Raises `msgspec.DecodeError` if the document has none.
    """
    version = msgspec.json.decode(document, type=_Header, strict=False).format_version
    check_version(version, newest, file_name)
    return version


def check_optional_version(document: str, newest: int, file_name: str) -> None:
    """As `checked_version`, for a kind of document that is of the first format unless it states another."""
    check_version(msgspec.json.decode(document, type=_OptionalHeader).format_version, newest, file_name)
