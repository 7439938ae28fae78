# The imports from "." are the public names, which `lazy_loader` reads from here. The assignments below them
# are for type checkers alone: they say where a path, an opened take or a lane's name will do as well.
import mocapsum_core.api.signatures as _signatures

from .cleaning.pipeline import clean as _clean
from .errors import Cancelled as Cancelled
from .errors import MissingOption as MissingOption
from .errors import MocapError as MocapError
from .errors import NotOneTake as NotOneTake
from .evaluation.comparison import compare as _compare
from .evaluation.method_table import compare_methods as _compare_methods
from .exchange.exporting import export as _export
from .exchange.importing import import_lanes as _import_lanes
from .exchange.table_files import save_tables as _save_tables
from .features.autoencoder import load_encoder as load_encoder
from .features.embedding import fit_encoder as _fit_encoder
from .figures.plots.plotting import plot as _plot
from .keyframes.summary import summarize as _summarize
from .learning.applying import classify as _classify
from .learning.applying import load_model as load_model
from .learning.learner import learn as _learn
from .learning.lessons import Lesson as Lesson
from .matching.alignment.aligning import align as _align
from .matching.propagation import propagate as _propagate
from .measures.tabulating import list_measures as _list_measures
from .measures.tabulating import measure as _measure
from .patterns.discovery import discover as _discover
from .patterns.summary import summarize_figures as _summarize_figures
from .project.model import Lane as Lane
from .project.model import Mark as Mark
from .project.model import Project as Project
from .project.model import Segment as Segment
from .project.opening import OpenTake as OpenTake
from .project.settings import BodyLayout as BodyLayout
from .recording import Recording as Recording
from .rhythm.beats import FoundBeats as FoundBeats
from .rhythm.beats import beats as _beats
from .rhythm.footfalls import footfalls as _footfalls
from .study.agreement import agreement as _agreement
from .study.batch import run_batch as _run_batch
from .study.collection import collect as _collect
from .study.consensus import build_consensus as _build_consensus
from .study.exports import export_all as _export_all
from .study.fitting import fit_model as _fit_model
from .study.folder import Study as Study
from .study.learning import learn_marking as _learn_marking
from .study.packs import make_pack as _make_pack
from .study.proposals import propose_marks as _propose_marks
from .study.results import study_table as _study_table
from .study.search import search_study as _search_study
from .takes import from_array as from_array
from .takes import load as load
from .takes import open_take as open_take
from .util.table import Table as Table
from .version import __version__ as __version__

agreement = _signatures.on_study(_agreement)
align = _signatures.on_two_takes(_align)
beats = _signatures.on_take(_beats)
build_consensus = _signatures.on_study(_build_consensus)
classify = _signatures.on_take(_classify)
clean = _signatures.on_take(_clean)
collect = _signatures.on_study(_collect)
compare = _signatures.on_two_lanes(_compare)
compare_methods = _signatures.on_reference(_compare_methods)
discover = _signatures.on_takes(_discover)
export = _signatures.on_lanes(_export)
export_all = _signatures.on_study(_export_all)  # type: ignore[arg-type]  # for its **keywords
fit_encoder = _signatures.on_each_take(_fit_encoder)
fit_model = _signatures.on_study(_fit_model)
footfalls = _signatures.on_take(_footfalls)
import_lanes = _signatures.on_file(_import_lanes)
learn = _signatures.on_lessons(_learn)
learn_marking = _signatures.on_study(_learn_marking)
list_measures = _signatures.on_take(_list_measures)
make_pack = _signatures.on_study(_make_pack)
measure = _signatures.on_lane(_measure)
plot = _signatures.on_take_or_result(_plot)
propagate = _signatures.on_examples(_propagate)
propose_marks = _signatures.on_study(_propose_marks)
run_batch = _signatures.on_study(_run_batch)  # type: ignore[arg-type]  # for its **keywords
save_tables = _signatures.on_tables(_save_tables)
search_study = _signatures.on_study(_search_study)
study_table = _signatures.on_study(_study_table)
summarize = _signatures.on_take(_summarize)
summarize_figures = _signatures.on_figures(_summarize_figures)
