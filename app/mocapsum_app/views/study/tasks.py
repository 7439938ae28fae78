"""What is done to all the takes of the folder, or to the selected ones."""

from collections.abc import Callable, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from pathvalidate import sanitize_filename
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.dialogs.replacing import may_replace
from mocapsum_app.session.session import Session
from mocapsum_app.views.study.questions import PathField, ask_settings, show_outcome, show_report
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import choice, label, offer
from mocapsum_app.widgets.form import ParameterForm
from mocapsum_app.widgets.method_chooser import MethodChooser
from mocapsum_core.errors import MocapError
from mocapsum_core.exchange.formats import FORMATS
from mocapsum_core.keyframes.catalog import COUNT
from mocapsum_core.patterns.catalog import LEVEL, PATTERNS
from mocapsum_core.study.consensus import NAME as CONSENSUS
from mocapsum_core.study.folder import Study
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.report import Report
from mocapsum_core.util.files import is_writable
from mocapsum_core.util.methods import Parameter
from mocapsum_core.util.outputs import InTheWay
from mocapsum_core.util.progress import Progress

JOB = "study"


class Tasks(QObject):
    """Each asks what it needs, runs in the background and shows what came of it."""

    def __init__(self, session: Session, panel: QWidget, study: Study, chosen: list[str]) -> None:
        super().__init__()
        self._session, self._panel, self._study = session, panel, study
        # One selected take is only where the cursor happens to be.
        self._takes = chosen if len(chosen) > 1 else []
        self._home = study.folder if is_writable(study.folder) else Path.home()

    def batch(self) -> None:
        results = PathField(
            self.tr("Tables, storyboards and the index page go to"), self._home / "results", "folder"
        )
        fitted = self._home / "model.npz"
        model = PathField(self.tr("Apply this model (optional)"), fitted if fitted.exists() else None, "open")
        about = self.tr(
            "Key frames and patterns are added to each take. Lanes that anyone has edited are kept."
        )
        settings = self._ask(self.tr("Analyse"), about, [COUNT], results, model)
        if settings is not None:
            settings |= {
                "out_dir": self._required(results),
                "model": model.path(self._home),
                "in_place": True,
            }
            self._start(self.tr("Analysing the folder"), core.run_batch, **settings)

    def export_all(self) -> None:
        formats, form = choice(self.tr("Format")), ParameterForm()
        kinds = [(each, suffix) for each in FORMATS.values() for suffix in each.suffixes]
        offer(formats, [(f"{each.title} ({suffix})", place) for place, (each, suffix) in enumerate(kinds)])

        def show_options() -> None:
            parameters = kinds[formats.currentIndex()][0].parameters
            form.show_parameters(each for each in parameters if each.name not in ("media", "reference"))

        formats.currentIndexChanged.connect(show_options)
        show_options()
        folder = PathField(self.tr("The files go to"), self._home / "exports", "folder")
        lane = Parameter(
            "lane", str, None, self.tr("Only this lane"), self.tr("A lane's name, or an annotator's.")
        )
        about = self.tr("Each take gives a file with its own name.")
        if (settings := self._ask(self.tr("Export"), about, [lane], formats, form, folder)) is not None:
            chosen, suffix = kinds[formats.currentIndex()]
            options = {
                "format": chosen.name,
                "suffix": suffix,
                "lanes": [*settings.values()],
                **form.values(),
            }
            self._start(
                self.tr("Exporting the folder"), core.export_all, out_dir=self._required(folder), **options
            )

    def fit(self) -> None:
        model = PathField(self.tr("Save the model as"), self._home / "model.npz", "save")
        labelled = Parameter(
            "labelled",
            bool,
            False,
            self.tr("Learn the annotators' segments"),
            self.tr("Their labels become the patterns."),
        )
        about = self.tr("One model makes a pattern mean the same in every take. Analyse all then applies it.")
        if (settings := self._ask(self.tr("Fit"), about, [PATTERNS, LEVEL, labelled], model)) is not None:
            self._start(self.tr("Fitting one model"), core.fit_model, path=self._required(model), **settings)

    def propose(self) -> None:
        take, lane = self._session.take, self._session.selection.lane
        source = take and self._study.entry_of(take.file.path)
        if not source or not lane or not lane.standing():
            raise MocapError(
                self.tr("Open a take of this folder and choose the lane whose marks are to be proposed.")
            )
        mirrored = Parameter(
            "mirrored", bool, False, self.tr("Also mirrored"), self.tr("With left and right exchanged.")
        )
        about = self.tr(
            "The {0} in “{1}” are looked for in the other takes, and arrive there as suggestions."
        )
        settings = self._ask(self.tr("Propose"), about.format(len(lane.standing()), lane.name), [mirrored])
        if settings is not None:
            self._start(
                self.tr("Proposing marks"), core.propose_marks, source=source.name, lane=lane.name, **settings
            )

    def make_pack(self) -> None:
        parameters = [
            Parameter("annotator", str, None, self.tr("Annotator"), self.tr("Whose pack it is.")),
            Parameter(
                "blind", bool, True, self.tr("Blind"), self.tr("No analysis until they have finished.")
            ),
        ]
        folder = PathField(self.tr("Make the pack's folder in"), self._home / "packs", "folder")
        about = self.tr("A pack holds the takes, media, offsets and labels, and no one else's lanes.")
        if (settings := self._ask(self.tr("Make a pack"), about, parameters, folder)) is not None:
            name = settings.pop("annotator", "").strip()
            destination = self._required(folder) / sanitize_filename(f"{self._study.folder.name} - {name}")
            self._start(
                self.tr("Making a pack"), core.make_pack, annotator=name, destination=destination, **settings
            )

    def collect(self) -> None:
        start = packs if (packs := self._home / "packs").is_dir() else self._home
        if folder := asking.folder(
            self._panel, self.tr("Choose a returned pack, or a folder of them"), start
        ):
            self._start(
                self.tr("Collecting"), lambda study, takes, progress: core.collect(study, folder, progress)
            )

    def agreement(self) -> None:
        kind = Parameter(
            "kind",
            str,
            "marks",
            self.tr("Lanes of"),
            self.tr("Segments count by their edges."),
            ("marks", "segments"),
        )
        about = self.tr("How well the annotators agree on time and on label, pair by pair and overall.")
        if (
            settings := self._ask(self.tr("Measure agreement"), about, [self._tolerance(), kind])
        ) is not None:
            self._start(self.tr("Measuring agreement"), core.agreement, **settings)

    def consensus(self) -> None:
        about = self.tr(
            "Each take gets a lane of what its annotators agree on. What you have settled is kept."
        )
        if (settings := self._ask(self.tr("Make a consensus"), about, [self._tolerance()])) is not None:
            self._start(self.tr("Making a consensus"), core.build_consensus, **settings)

    def table(self) -> None:
        nothing, everyone = self.tr("(nothing)"), self.tr("(every annotator)")
        density = self.tr("Key frames a mark"), self.tr("The same for every method.")
        parameters = [
            Parameter("by", str, nothing, self.tr("Group by"), self.tr("A tag; all takes are pooled too.")),
            Parameter("reference", str, everyone, self.tr("Against"), self.tr("Whose marks count.")),
            Parameter("keys_per_mark", float, 1.0, *density, minimum=0.1, maximum=100),
            self._tolerance(),
        ]
        names = sorted({name for entry in self._study.entries for name in entry.state.annotators})
        offered = {"by": [nothing, *self._study.tag_names], "reference": [everyone, *names, CONSENSUS]}
        about = self.tr("Each ticked method runs on every annotated take.")
        chooser = MethodChooser()
        settings = self._ask(self.tr("Make the table"), about, parameters, chooser, offered=offered)
        if settings is not None:
            chosen = {name: value for name, value in settings.items() if value not in (nothing, everyone)}
            self._start(self.tr("Making the table"), core.study_table, **chosen, **chooser.settings())

    def _tolerance(self) -> Parameter:
        about = self.tr("How far apart two marks may be; automatic is a sixth of the gap between marks.")
        return Parameter("tolerance", float, None, self.tr("Tolerance (s)"), about, minimum=0, maximum=60)

    def _ask(self, title: str, about: str, *content: Any, **offered: Any) -> dict[str, Any] | None:
        scope = self.tr("For the {0} selected takes.") if self._takes else self.tr("For all {0} takes.")
        count = label(scope.format(len(self._takes or self._study.entries)), "muted")
        return ask_settings(self._panel, title, about, *content, count, **offered)

    def _required(self, field: PathField) -> Path:
        if path := field.path(self._home):
            return path
        raise MocapError(self.tr("Choose where the result goes."))

    def _start(self, title: str, work: Callable[..., Outcome | Report], **settings: Any) -> None:
        self._session.autosave.flush()
        study, takes = copy(self._study), self._takes

        def run(progress: Progress) -> Outcome | Report:
            study.refresh()
            return work(study, takes=takes, progress=progress, **settings)

        def replace_if_agreed(paths: Sequence[Path]) -> bool:
            """Ask, and start again with leave to replace these files too."""
            if agreed := may_replace(self._panel, paths):
                self._start(title, work, **settings | {"force": [*settings.get("force", ()), *paths]})
            return agreed

        def done(result: Outcome | Report) -> None:
            in_the_way = result.in_the_way if isinstance(result, Outcome) else []
            if not (in_the_way and replace_if_agreed(in_the_way)):
                self._show(result)

        def failed(error: MocapError) -> None:
            if not isinstance(error, InTheWay):
                raise error
            replace_if_agreed(error.paths)

        self._session.jobs.start(title, run, done, key=JOB, failed=failed, for_take=False)

    def _show(self, result: Outcome | Report) -> None:
        self._session.autosave.flush()
        if isinstance(result, Report):
            show_report(self._panel, result, self._home)
        else:
            show_outcome(self._panel, result, self._study.input_files, self._home)
