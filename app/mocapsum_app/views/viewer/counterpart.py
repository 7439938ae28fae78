"""Two aligned performances as figures: theirs placed on ours, and ours tinted where it differs."""

import numpy as np

from mocapsum_app.session.side_by_side import ALIKE_COLOUR, APART_COLOUR, THEIR_COLOUR, Aligned
from mocapsum_app.views.viewer import solids
from mocapsum_app.views.viewer.scene_model import SceneModel
from mocapsum_core.body.heading import body_size
from mocapsum_core.body.model import Side
from mocapsum_core.figures.colours import side_colour
from mocapsum_core.util.arrays import Array, even_sample, nan_median

ALIKE_M, APART_M = 0.08, 0.3
"""A joint is tinted from the first distance from its counterpart, and fully at the second."""
FITTED_POSES = 12


class Counterpart:
    def __init__(self, aligned: Aligned, ours: SceneModel, theirs: SceneModel) -> None:
        self.aligned = aligned
        self._alignment = alignment = aligned.alignment
        self._ours, self.theirs = ours, theirs
        self._partners = dict(zip(alignment.theirs.dancers, alignment.ours.dancers, strict=True))
        self.left_out = {dancer.name for dancer in ours.dancers} - set(alignment.ours.dancers)
        """Our dancers who are not compared."""
        self.points = np.array(ours.points_of(alignment.ours.dancers), np.intp)
        self._our_paints = _paints(ours, ALIKE_COLOUR, mirrored=False)
        self._their_paints = _paints(theirs, THEIR_COLOUR, alignment.mirrored)
        self._their_scales = self._scales()[theirs.mannequins.owners, None]
        by_joint = aligned.differences.by_joint
        self._joints = [(dancer, joint) for dancer, joints in by_joint.items() for joint in joints]
        self._distances = [by_joint[dancer][joint] for dancer, joint in self._joints]
        self._nearest_joints = self._fit_joints()

    def columns_of(self, dancer: str, joint: str) -> list[int]:
        """Our points whose mean is a joint. Where there are no main joints, each point is one."""
        excerpt = self._alignment.ours
        if anchor := excerpt.joints[dancer].get(joint):
            return list(anchor)
        body = excerpt.bodies[dancer]
        return [int(body.points[body.point_names.index(joint)])]

    def our_paints(self, index: int | None) -> Array:
        """(capsules, 3): tinted by the differences at a row, or plain without one."""
        if index is None:
            return self._our_paints
        distances = np.nan_to_num([values[index] for values in self._distances])
        shares = (distances[self._nearest_joints].max(axis=1) - ALIKE_M) / (APART_M - ALIKE_M)
        return np.asarray(
            self._our_paints + shares.clip(0, 1)[:, None] * (solids.rgb(APART_COLOUR) - self._our_paints)
        )

    def their_figures(self, index: int, to_index: int, hidden: set[str]) -> Array:
        """Standing where ours do at `index`, but for the counterparts of our `hidden` dancers."""
        theirs, cleaned = self.theirs, self.aligned.their_cleaned
        assert cleaned
        pose = self._ours.placed(self._alignment.placed(index, to_index, cleaned.positions[to_index]), index)
        table = theirs.figures(pose, (), cleaned.altered[to_index], self._their_paints)
        table[:, [solids.START_RADIUS, solids.END_RADIUS]] *= self._their_scales
        partners = [self._partners.get(dancer.name) for dancer in theirs.dancers]
        shown = np.array([partner is not None and partner not in hidden for partner in partners], bool)
        return np.asarray(table[shown[theirs.mannequins.owners]])

    def _scales(self) -> Array:
        """For each of their dancers, how much thicker the limbs are drawn at our size."""
        ours, theirs = (
            {dancer.name: body_size(model.sample, dancer) for dancer in model.dancers}
            for model in (self._ours, self.theirs)
        )
        return np.array(
            [ours.get(self._partners.get(name, ""), size) / size for name, size in theirs.items()]
        )

    def _fit_joints(self) -> Array:
        """(capsules, 2): for each end, the place of the joint of its own dancer that is usually nearest."""
        model = self._ours
        poses = model.sample[even_sample(len(model.sample), FITTED_POSES)]
        ends = np.stack([model.mannequins.posed(pose)[0] for pose in poses])
        joints = np.stack([poses[:, self.columns_of(*each)].mean(axis=1) for each in self._joints], axis=1)
        distances = np.linalg.norm(ends[:, :, :, None] - joints[:, None, None], axis=-1)
        usual = nan_median(distances.reshape(len(poses), -1)).reshape(distances.shape[1:])
        owners = np.array([dancer.name for dancer in model.dancers])[model.mannequins.owners]
        is_own = owners[:, None, None] == np.array([dancer for dancer, _ in self._joints])
        return np.asarray(np.where(is_own & np.isfinite(usual), usual, np.inf).argmin(axis=2))


def _paints(model: SceneModel, colour: str, mirrored: bool) -> Array:
    """One colour, whose lighter side is the one that is seen as the left."""
    sides: dict[Side, Side] = {"left": "right", "right": "left"} if mirrored else {}
    colours = [side_colour(colour, sides.get(each.side, each.side)) for each in model.mannequins.capsules]
    return np.reshape([solids.rgb(each) for each in colours], (-1, 3))
