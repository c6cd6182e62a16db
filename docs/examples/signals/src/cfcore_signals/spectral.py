import numpy as np

from cfcore import Floats, Pairs, SeriesMetric, component


@component
class SpectralSimilarity(SeriesMetric):
    """The cosine between the amplitude spectra of a query and its counterfactual, averaged over channels.

    It is 1 if an edit only raises, scales or circularly delays the series, and falls as it adds jumps or noise.
    The constant term is left out. Two flat channels count as 1, and a flat one against any other as 0.
    """

    better = "higher"
    bounds = (0, 1)

    def name(self) -> str:
        return "spectral_similarity"

    def measure(self, pairs: Pairs) -> Floats:
        series = zip(pairs.originals.trimmed(), pairs.cf.trimmed(), strict=True)
        return np.array([np.mean(list(map(_cosine, x, cf))) for x, cf in series])


def _cosine(x: Floats, y: Floats) -> float:
    if np.ptp(x) == 0 or np.ptp(y) == 0:
        return float(np.ptp(x) == np.ptp(y))
    a, b = (np.abs(np.fft.rfft(series - series.mean()))[1:] for series in (x, y))
    return min(1.0, float(a @ b / (np.linalg.norm(a) * np.linalg.norm(b))))
