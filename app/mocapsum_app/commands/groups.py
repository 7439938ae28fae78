"""Every group of commands, made once for a window and connected to the table of actions."""

from functools import partial

from PySide6.QtWidgets import QWidget

from mocapsum_app.actions.registry import Actions
from mocapsum_app.actions.table import LABEL_KEYS
from mocapsum_app.commands.aligning import Aligning
from mocapsum_app.commands.analysing import Analysing
from mocapsum_app.commands.comparing import Comparing
from mocapsum_app.commands.contrasting import Contrasting
from mocapsum_app.commands.correcting import Correcting
from mocapsum_app.commands.counting import Counting
from mocapsum_app.commands.editing import Editing
from mocapsum_app.commands.exchanging import Exchanging
from mocapsum_app.commands.filming import Filming
from mocapsum_app.commands.folder import FolderBrowsing
from mocapsum_app.commands.folder_tasks import FolderTasks
from mocapsum_app.commands.footfalls import FindingFootfalls
from mocapsum_app.commands.helping import Helping
from mocapsum_app.commands.labelling import LabelEditing
from mocapsum_app.commands.lanes import Lanes
from mocapsum_app.commands.learning import Learning
from mocapsum_app.commands.marking import Marking
from mocapsum_app.commands.measuring import Measuring
from mocapsum_app.commands.modelling import Modelling
from mocapsum_app.commands.opening import Opening
from mocapsum_app.commands.playing import Playing
from mocapsum_app.commands.reviewing import Reviewing
from mocapsum_app.commands.saving import Saving
from mocapsum_app.commands.searching import Searching
from mocapsum_app.commands.starting import Starting
from mocapsum_app.commands.suggesting import Suggesting
from mocapsum_app.commands.summarizing import Summarizing
from mocapsum_app.session.session import Session


class CommandGroups:
    def __init__(self, session: Session, window: QWidget, actions: Actions) -> None:
        self.saving = Saving(session, window)
        self.opening = Opening(session, window, self.saving)
        self.folder = FolderBrowsing(session, window, actions, self.opening)
        self.folder_tasks = FolderTasks(session, window)
        self.exchanging = Exchanging(session, window)
        self.playing = Playing(session, window)
        self.marking = Marking(session, window, actions)
        self.counting = Counting(session, window, self.marking.meant_row)
        self.editing = Editing(session, window, actions)
        self.labelling = LabelEditing(session, window, actions)
        self.lanes = Lanes(session, window, actions)
        self.correcting = Correcting(session, window)
        self.footfalls = FindingFootfalls(session, window)
        self.analysing = Analysing(session, window, self.footfalls, self.counting)
        self.modelling = Modelling(session, window, self.analysing, self.opening)
        self.summarizing = Summarizing(session, window, self.analysing, self.exchanging)
        self.filming = Filming(session, window, self.summarizing, self.exchanging)
        self.comparing = Comparing(session, window)
        self.aligning = Aligning(session, window, self.opening)
        self.contrasting = Contrasting(session, window, self.aligning.aligner, self.opening)
        self.measuring = Measuring(session, window)
        self.suggesting = Suggesting(session, window, self.opening)
        self.reviewing = Reviewing(session, window, actions, self.suggesting)
        self.learning = Learning(session, window, self.folder, self.reviewing)
        self.searching = Searching(session, window, self.opening, self.folder)
        self.starting = Starting(session, window, actions, self.opening, self.summarizing)
        self.helping = Helping(session, window, actions)
        for group in vars(self).values():
            actions.serve(group)
        for key in LABEL_KEYS:
            actions.bind(f"label_{key}", partial(self._press_label_key, key))

    def _press_label_key(self, key: str) -> None:
        self.marking.press_label_key(key, self.reviewing.active)
