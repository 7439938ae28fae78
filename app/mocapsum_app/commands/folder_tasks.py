"""What is done to all the takes of the folder, or to the selected ones."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from pathvalidate import sanitize_filename
from PySide6.QtWidgets import QWidget

import mocapsum_core as core
from mocapsum_app.commands.base import Commands
from mocapsum_app.dialogs.learning import FitChoice
from mocapsum_app.dialogs.study import PathField, show_outcome, show_report
from mocapsum_app.session.naming import shown_name
from mocapsum_app.widgets import asking
from mocapsum_app.widgets.basic import STRETCH, choice, label, offer
from mocapsum_app.widgets.form import Offer, ParameterForm
from mocapsum_app.widgets.replacing import may_replace
from mocapsum_core.errors import MocapError
from mocapsum_core.keyframes.catalog import COUNT
from mocapsum_core.study.entry import annotators_in
from mocapsum_core.study.outcome import Outcome
from mocapsum_core.study.report import Report
from mocapsum_core.util.methods import Parameter
from mocapsum_core.util.outputs import InTheWay
from mocapsum_core.util.progress import Progress

TASK_JOB = "folder task"


class FolderTasks(Commands):
    """Each asks what it needs, runs in the background and shows what came of it."""

    def batch(self) -> None:
        where = self.tr("Tables, storyboards and the index page go to")
        results = PathField(where, self.results_folder / "results", "folder")
        fitted = self.results_folder / "model.npz"
        model = PathField(
            self.tr("Apply these saved patterns (optional)"), fitted if fitted.exists() else None, "open"
        )
        about = self.tr(
            "Key frames and patterns are added to each take. Lanes that anyone has edited are kept."
        )
        settings = self._ask(self.tr("Analyse"), about, [COUNT], results, model)
        if settings is not None:
            settings.update(
                out_dir=self._required(results), model=model.path(self.results_folder), in_place=True
            )
            self._start(self.tr("Analysing the folder"), core.run_batch, **settings)

    def export_all(self) -> None:
        from mocapsum_core.exchange.formats import FORMATS

        formats = choice(self.tr("Format"))
        form = ParameterForm()
        kinds = [(each, suffix) for each in FORMATS.values() for suffix in each.suffixes]
        offer(formats, [(f"{each.title} ({suffix})", place) for place, (each, suffix) in enumerate(kinds)])

        def show_options() -> None:
            parameters = kinds[formats.currentIndex()][0].parameters
            form.show_parameters(each for each in parameters if each.name not in ("media", "reference"))

        formats.currentIndexChanged.connect(show_options)
        show_options()
        folder = PathField(self.tr("The files go to"), self.results_folder / "exports", "folder")
        lane = Parameter(
            "lane", str, None, self.tr("Only this lane"), self.tr("A lane's name, or an annotator's.")
        )
        about = self.tr("Each take gives a file with its own name.")
        settings = self._ask(self.tr("Export"), about, [lane], formats, form, folder)
        if settings is not None:
            chosen, suffix = kinds[formats.currentIndex()]
            options = form.values() | {"format": chosen.name, "suffix": suffix}
            lanes = [settings["lane"]] if settings else []
            out_dir = self._required(folder)
            self._start(
                self.tr("Exporting the folder"), core.export_all, out_dir=out_dir, lanes=lanes, **options
            )

    def fit(self) -> None:
        model = PathField(self.tr("Save the patterns as"), self.results_folder / "model.npz", "save")
        fitting = FitChoice(annotators_in(self.study.entries))
        about = self.tr(
            "A figure then has the same name in every take. The result is saved as a file, for Analyse all "
            "and Apply saved patterns. For suggestions in this folder, Learn my marking is enough."
        )
        if self._ask(self.tr("Find the same patterns"), about, [], fitting, model) is not None:
            path = self._required(model)
            self._start(self.tr("Finding the same patterns"), core.fit_model, path=path, **fitting.settings())

    def propose(self) -> None:
        lane = self.selection.lane
        source = self.session.folder.entry_of(self.session.take)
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
        settings = self._ask(
            self.tr("Propose"), about.format(len(lane.standing()), shown_name(lane)), [mirrored]
        )
        if settings is not None:
            self._start(
                self.tr("Proposing marks"), core.propose_marks, source=source.name, lane=lane.name, **settings
            )

    def make_pack(self) -> None:
        parameters = [
            Parameter(
                "annotator",
                str,
                None,
                self.tr("Annotator"),
                self.tr("The name of the person who will mark these takes."),
            ),
            Parameter(
                "blind",
                bool,
                True,
                self.tr("Blind"),
                self.tr("They see no automatic results until they have finished."),
            ),
        ]
        folder = PathField(self.tr("Make the pack's folder in"), self.results_folder / "packs", "folder")
        about = self.tr(
            "A pack holds the takes, their videos and music and the labels, and no one else's lanes."
        )
        settings = self._ask(self.tr("Make a pack"), about, parameters, folder)
        if settings is not None:
            name = settings.pop("annotator", "").strip()
            destination = self._required(folder) / sanitize_filename(f"{self.study.folder.name} - {name}")
            self._start(
                self.tr("Making a pack"), core.make_pack, annotator=name, destination=destination, **settings
            )

    def collect(self) -> None:
        packs = self.results_folder / "packs"
        start = packs if packs.is_dir() else self.results_folder
        title = self.tr("Choose a returned pack, or a folder of them")
        if folder := asking.folder(self.window, title, start):
            self._start(
                self.tr("Collecting"), lambda study, takes, progress: core.collect(study, folder, progress)
            )

    def agreement(self) -> None:
        effect = self.tr("Segments count by their edges.")
        kind = Parameter("kind", str, "marks", self.tr("Lanes of"), effect, choices=("marks", "segments"))
        about = self.tr("How well the annotators agree on time and on label, pair by pair and overall.")
        settings = self._ask(self.tr("Measure agreement"), about, [self._tolerance(), kind])
        if settings is not None:
            self._start(self.tr("Measuring agreement"), core.agreement, **settings)

    def consensus(self) -> None:
        about = self.tr(
            "Each take gets a lane of what its annotators agree on. What you have settled is kept."
        )
        settings = self._ask(self.tr("Make a consensus"), about, [self._tolerance()])
        if settings is not None:
            self._start(self.tr("Making a consensus"), core.build_consensus, **settings)

    def table(self) -> None:
        from mocapsum_app.widgets.method_chooser import MethodChooser
        from mocapsum_core.study.consensus import NAME as CONSENSUS

        density = self.tr("Key frames for each mark"), self.tr("The same for every method.")
        parameters = [
            Parameter("by", str, None, self.tr("Group by"), self.tr("A tag; all takes are pooled too.")),
            Parameter("reference", str, None, self.tr("Against"), self.tr("Whose marks count.")),
            Parameter("keys_per_mark", float, 1.0, *density, minimum=0.1, maximum=100),
            self._tolerance(),
        ]
        names = annotators_in(self.study.entries)
        offered = {
            "by": Offer(self.study.tag_names, unset=self.tr("(nothing)")),
            "reference": Offer([*names, CONSENSUS], unset=self.tr("(every annotator)")),
        }
        about = self.tr("Each ticked method runs on every annotated take.")
        chooser = MethodChooser()
        settings = self._ask(self.tr("Make the table"), about, parameters, chooser, offered=offered)
        if settings is not None:
            self._start(self.tr("Making the table"), core.study_table, **settings, **chooser.settings())

    def _tolerance(self) -> Parameter:
        about = self.tr("How far apart two marks may be; automatic is a sixth of the gap between marks.")
        return Parameter(
            "tolerance", float, None, self.tr("May be apart by (s)"), about, minimum=0, maximum=60
        )

    def _ask(
        self,
        title: str,
        about: str,
        parameters: Sequence[Parameter],
        *more: QWidget,
        offered: Mapping[str, Offer] | None = None,
    ) -> dict[str, Any] | None:
        """The value of each parameter that was set, or None for Cancel."""
        takes = self.session.folder.scope
        scope = self.tr("For the {0} selected takes.") if takes else self.tr("For all {0} takes.")
        count = label(scope.format(len(takes or self.study.entries)), "muted")
        form = ParameterForm(explained=True)
        form.show_parameters(parameters, offered)
        dialog = asking.Dialog(self.window, title, label(about), form, *more, count, STRETCH, accept=title)
        dialog.setMinimumWidth(480)
        if not dialog.ask():
            return None
        return {name: value for name, value in form.values().items() if value is not None}

    def _required(self, field: PathField) -> Path:
        if path := field.path(self.results_folder):
            return path
        raise MocapError(self.tr("Choose where the result goes."))

    def _start(self, title: str, work: Callable[..., Outcome | Report], **settings: Any) -> None:
        self._run(title, partial(work, takes=self.session.folder.scope, **settings), copy(self.study), [])

    def _run(
        self, title: str, work: Callable[..., Outcome | Report], study: "core.Study", may_go: list[Path]
    ) -> None:
        """`may_go` are the files that the user has agreed to replace."""
        self.session.autosave.flush()

        def run(progress: Progress) -> Outcome | Report:
            study.refresh()
            result = work(study, progress=progress, **({"force": may_go} if may_go else {}))
            if isinstance(result, Report) and result.chart:
                _ = result.chart.png  # drawn here, so that the window need not wait for it
            return result

        def replace_if_agreed(paths: Sequence[Path]) -> bool:
            """Ask, and start again with leave to replace these files too."""
            if agreed := may_replace(self.window, paths):
                self._run(title, work, study, [*may_go, *paths])
            return agreed

        def done(result: Outcome | Report) -> None:
            self.session.autosave.flush()
            if isinstance(result, Report):
                show_report(self.window, self.session.jobs, result, self.results_folder)
            elif not (result.in_the_way and replace_if_agreed(result.in_the_way)):
                show_outcome(self.window, self.session.jobs, result, study.input_files, self.results_folder)

        def failed(error: MocapError) -> None:
            if not isinstance(error, InTheWay):
                raise error
            replace_if_agreed(error.paths)

        self.session.jobs.start(title, run, done, key=TASK_JOB, failed=failed, for_take=False)
