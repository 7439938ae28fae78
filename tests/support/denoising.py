"""How well an auto-encoder undoes damage to frames that it never saw, beside PCA of the same size."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from mocapsum_core.features.training import train
from mocapsum_core.features.vectors import Recipe
from mocapsum_core.util.progress import silent


def in_blocks(frames, rate):
    """Flags every sixth half-second."""
    return np.arange(frames) // round(rate / 2) % 6 == 3


def thrown_off(values, deviation):
    """(frames, joints, values), with Gaussian noise of twice `deviation` on a tenth of the joints."""
    random = np.random.default_rng(0)
    hit = random.random(values.shape[:2]) < 0.1
    noise = 2 * deviation * random.normal(size=values.shape)
    return (values + hit[..., None] * noise).astype(np.float32)


class Rivals:
    """An auto-encoder and PCA, fitted on the same (frames, joints, values) kinematics."""

    def __init__(self, frames):
        names = tuple(f"joint {number}" for number in range(frames.shape[1]))
        self.encoder = train(frames, names, Recipe(), 0, silent)
        self.pca = PCA(self.encoder.code_size, svd_solver="full").fit(self.scaled(frames))

    def scaled(self, frames):
        return ((frames - self.encoder.mean) / self.encoder.scale).reshape(len(frames), -1)

    def error_ratio(self, given, truth, limit_pca=False):
        """The auto-encoder's root mean square error over PCA's, which may be lent its limits on the input."""
        ours = self.scaled(self.encoder.reconstruct(given))
        table = self.scaled(given)
        if limit_pca:
            table = table.clip(self.encoder.low.ravel(), self.encoder.high.ravel())
        linear = self.pca.inverse_transform(self.pca.transform(table))
        return np.linalg.norm(ours - self.scaled(truth)) / np.linalg.norm(linear - self.scaled(truth))

    def affine_share(self, frames):
        """The share of the variance of the frames' codes that the best affine map of PCA's explains."""
        codes = self.encoder.encode(frames).astype(float)
        components = self.pca.transform(self.scaled(frames)).astype(float)
        fitted = LinearRegression().fit(components, codes).predict(components)
        return 1 - (codes - fitted).var(0).sum() / codes.var(0).sum()
