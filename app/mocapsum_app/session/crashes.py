"""An unexpected error shows a message, goes to the log, and loses nothing."""

import logging
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from mocapsum_app.session.session import Session
from mocapsum_core.errors import MocapError
from mocapsum_core.util.folders import data_folder

LOG_BYTES = 1_000_000
LOGS_KEPT = 3
log = logging.getLogger("mocapsum_app")


def log_path() -> Path:
    return data_folder() / "logs" / "mocapsum.log"


def catch_unexpected_errors(session: Session) -> None:
    # Without a log the message is still worth showing.
    with suppress(OSError):
        log_path().parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_path(), maxBytes=LOG_BYTES, backupCount=LOGS_KEPT, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
        log.addHandler(handler)

    def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, MocapError):
            session.notices.failed.emit(str(error))
            return
        log.error("Unexpected error", exc_info=(kind, error, trace))
        session.autosave.flush()
        text = session.tr(
            "Something unexpected went wrong ({0}). Your marks are kept; the details are in {1}."
        )
        session.notices.failed.emit(text.format(repr(error), log_path()))

    sys.excepthook = report
