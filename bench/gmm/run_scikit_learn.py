"""scikit-learn's GaussianMixture as a peer of the gmm suite."""

import warnings
from pathlib import Path

import numpy as np
from peer_process import serve, timed
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

warnings.simplefilter("ignore", ConvergenceWarning)


class Peer:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(
        self,
        covariance: str,
        dtype: str,
        components: int,
        dimensions: int,
        iterations: int,
    ) -> None:
        """Reads the events and the start's means. The start has equal weights and unit variances."""
        dtype = {"f64": np.float64, "f32": np.float32}[dtype]
        self.events = np.fromfile(self.folder / "events.raw", dtype).reshape(
            -1, dimensions
        )
        means = np.fromfile(self.folder / "means.raw").reshape(components, dimensions)
        unit = np.eye(dimensions) if covariance == "full" else np.ones(dimensions)
        self.model = GaussianMixture(
            components,
            covariance_type="full" if covariance == "full" else "diag",
            tol=0,
            max_iter=iterations,
            weights_init=np.full(components, 1 / components, dtype),
            means_init=means.astype(dtype),
            precisions_init=np.array([unit] * components, dtype),
        )
        # Imports and the BLAS's threads are ready before the clock starts.
        GaussianMixture(2, max_iter=1).fit(self.events[:1000])

    def fit(self, calls: int) -> list[float]:
        return timed(lambda: self.model.fit_predict(self.events), calls)

    def result(self) -> dict:
        return {
            "weights": self.model.weights_.tolist(),
            "means": self.model.means_.ravel().tolist(),
            "covariances": self.model.covariances_.ravel().tolist(),
            "bound": float(self.model.lower_bound_),
        }


serve(Peer)
