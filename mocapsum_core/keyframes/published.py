"""The first paper's four methods, each as a function from a request to a ranking."""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from mocapsum_core.errors import MocapError
from mocapsum_core.features.autoencoder import FLAGS, AutoEncoder, load_encoder
from mocapsum_core.features.embedding import embed, own_encoder
from mocapsum_core.features.kinematics import SHORT_FRAMES, thinning
from mocapsum_core.features.vectors import Recipe
from mocapsum_core.keyframes import hsmrs, smrs
from mocapsum_core.keyframes.catalog import ADDITIONS
from mocapsum_core.keyframes.k_optics import k_optics
from mocapsum_core.keyframes.kennard_stone import kennard_stone
from mocapsum_core.keyframes.request import Ranking, Request, ranking
from mocapsum_core.util.arrays import Array
from mocapsum_core.util.progress import Progress, portion, silent

FEATURES_SHARE = 0.8
MARGIN_S = 0.2
KEPT_ROOM_S = 0.1
SMRS_REACH = 48


@dataclass(frozen=True, eq=False)
class _Prepared:
    """The request's range as feature vectors."""

    request: Request
    rows: Array
    vectors: Array
    notes: dict[str, object]

    @property
    def progress(self) -> Progress:
        return portion(self.request.progress, FEATURES_SHARE, 1)

    @property
    def kept(self) -> list[int]:
        """The place among the samples of each kept row in the range."""
        places = np.searchsorted(self.rows, self.request.kept_inside)
        return sorted(set(places.clip(max=len(self.rows) - 1).tolist()))

    def ranking(self, order: list[int], own_count: int | None = None) -> Ranking:
        """Without a count of its own, a method gives one key frame a second."""
        request = self.request
        rows = self.rows[order]
        crowded = np.zeros(len(request.take), bool)
        room = round(KEPT_ROOM_S * request.take.rate)
        for row in request.keep:
            crowded[max(row - room, 0) : row + room + 1] = True
        clear = ~crowded[rows]
        count = round(request.seconds)
        if own_count is not None:
            count = len(request.keep) + int(clear[:own_count].sum())
        return replace(ranking(request, rows[clear], count), notes=self.notes)


def select_hsmrs(request: Request) -> Ranking:
    # On a short take's small matrices, threads do little but wait for one another.
    with threadpool_limits(1 if len(request.take) <= SHORT_FRAMES else None, "blas"):
        return _hierarchical(request)


def _hierarchical(request: Request) -> Ranking:
    prepared = _prepare(request)
    settings = request.settings
    rate = request.take.rate / thinning(request.take)
    margin = round(MARGIN_S * rate) if settings["skip_ends"] else 1
    rules = hsmrs.Rules(settings["alpha"], settings["error"], round(settings["shortest"] * rate), margin)
    found = hsmrs.hierarchy(prepared.vectors, request.count_limit, rules, prepared.kept, prepared.progress)
    rows = prepared.rows.tolist()
    tree = tuple(
        split._replace(
            start=rows[split.start], end=rows[split.end], keys=tuple(rows[key] for key in split.keys)
        )
        for split in found.splits
    )
    return replace(prepared.ranking(found.order, found.enough), tree=tree)


def select_smrs(request: Request) -> Ranking:
    prepared = _prepare(request)
    # Each further representative costs more than the last, so the slider reaches less far than elsewhere.
    count = max(request.count or 0, SMRS_REACH) + len(request.keep)
    return prepared.ranking(
        *smrs.ranked(prepared.vectors, request.settings["alpha"], count, prepared.progress)
    )


def select_kennard_stone(request: Request) -> Ranking:
    prepared = _prepare(request)
    exact_pair = not request.settings["quick_start"]
    count = request.count_limit + len(request.keep)
    return prepared.ranking(
        kennard_stone(prepared.vectors, count, prepared.kept, exact_pair, prepared.progress)
    )


def select_k_optics(request: Request) -> Ranking:
    prepared = _prepare(request)
    return prepared.ranking(
        k_optics(prepared.vectors, request.count_limit, request.settings["seed"], prepared.progress)
    )


def encoder_of(request: Request, progress: Progress = silent) -> AutoEncoder:
    """The auto-encoder that a request uses."""
    if request.settings.get("features") != "sae":
        raise MocapError("Only the paper's methods with the features sae have an auto-encoder.")
    recipe, encoder = _recipe(request)
    return encoder or own_encoder(request.take, request.cleaned, recipe, request.settings["seed"], progress)


def _prepare(request: Request) -> _Prepared:
    settings = request.settings
    recipe, encoder = _recipe(request)
    progress = portion(request.progress, 0, FEATURES_SHARE)
    samples = embed(
        request.take, request.cleaned, recipe, settings["features"], settings["seed"], encoder, progress
    )
    first, last = np.searchsorted(samples.rows, [request.start, request.stop])
    flags = {flag: getattr(recipe, flag) for flag in FLAGS}
    in_force = {**settings, **flags}
    notes = flags | {"additions": [name for name in ADDITIONS if in_force.get(name)]}
    notes["every_nth_frame"] = thinning(request.take)
    if encoder:
        notes["encoder_digest"] = encoder.digest
    if first == last:  # the range lies between two frames of a thinned take
        return _Prepared(request, np.array([request.start]), np.zeros((1, 1), np.float32), notes)
    return _Prepared(request, samples.rows[first:last], samples.vectors[first:last], notes)


def _recipe(request: Request) -> tuple[Recipe, AutoEncoder | None]:
    """A saved auto-encoder's input is made as it was in training, whatever the settings say."""
    settings = request.settings
    recipe = Recipe(settings["dancer"], settings["part"], *(settings[flag] for flag in FLAGS))
    if not settings["encoder"]:
        return recipe, None
    if settings["features"] != "sae":
        raise MocapError(f"A saved auto-encoder needs the features sae, not {settings['features']}.")
    encoder = load_encoder(settings["encoder"])
    if settings["as_published"] and any(getattr(encoder.recipe, flag) for flag in FLAGS):
        raise MocapError(
            "This auto-encoder was trained with mocapsum's additions, so it is not as published."
        )
    return replace(encoder.recipe, dancer=recipe.dancer, part=recipe.part), encoder
