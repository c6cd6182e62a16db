"""Make, score and compare counterfactuals of time series. This module only declares what the plugin offers."""

from pathlib import Path

from cfcore import hookimpl


def _within(package: str, classes: dict[str, str]) -> dict[str, str]:
    return {name: f"{__name__}.{package}.{target}" for name, target in classes.items()}


@hookimpl
def cfcore_metrics() -> dict[str, str]:
    metrics = {
        "validity": "validity:Validity",
        "noise_validity": "noise_validity:NoiseValidity",
        "transfer": "transfer:Transfer",
        "proximity": "proximity:Proximity",
        "sparsity": "edits:Sparsity",
        "plausibility": "plausibility:Plausibility",
        "diversity": "diversity:Diversity",
        "controllability": "controllability:Controllability",
        "confidence": "confidence:Confidence",
        "composition": "edits:Composition",
        "contiguity": "edits:Contiguity",
        "robustness": "robustness:Robustness",
        "efficiency": "efficiency:Efficiency",
        "connectedness": "connectedness:Connectedness",
        "counterfactual_hardness": "hardness:CounterfactualHardness",
        "perturbation_stability": "stability:PerturbationStability",
    }
    return _within("metrics", metrics)


@hookimpl
def cfcore_distances() -> dict[str, str]:
    distances = {
        "dtw": "dtw:DTW",
        "lp": "lp:Lp",
        "euclidean": "lp:Euclidean",
        "soft_dtw": "soft_dtw:SoftDTW",
        "lcss": "lcss:LCSS",
        "mpdist": "mpdist:MPdist",
    }
    return _within("distances", distances)


@hookimpl
def cfcore_outlier_detectors() -> dict[str, str]:
    detectors = {
        "lof": "lof:LOF",
        "dtw_lof": "lof:DTWLOF",
        "if": "isolation_forest:IsolationForest",
        "mp_ocsvm": "mp_ocsvm:MatrixProfileOCSVM",
    }
    return _within("outliers", detectors)


@hookimpl
def cfcore_explainers() -> dict[str, str]:
    explainers = {
        "native_guide": "native_guide:NativeGuide",
        "comte": "comte:CoMTE",
        "tsevo": "tsevo:TSEvo",
        "sets": "sets:SETS",
        "glacier": "glacier:Glacier",
        "latent_cf": "latent_cf:LatentCF",
        "cels": "cels:CELS",
        "robust_segment": "robust_segment:RobustSegment",
        "minimal_segment": "minimal_segment:MinimalSegment",
        "external": "external:External",
    }
    return _within("explainers", explainers)


@hookimpl
def cfcore_checks() -> dict[str, str]:
    return {"evaluate": "cfcore_series.evaluation.check:Evaluate", "compare": "cfcore_series.comparison.check:Compare"}


@hookimpl
def cfcore_demos() -> dict[str, Path]:
    return {name: Path(__file__).parent / "demo" / f"{name}.toml" for name in ("gunpoint", "explainers")}


@hookimpl
def cfcore_readers() -> dict[str, str]:
    return {
        "ts": "cfcore_series.readers.ts:Ts",
        "arff": "cfcore_series.readers.arff:Arff",
        "npy": "cfcore_series.readers.numpy_files:Numpy",
        "npz": "cfcore_series.readers.numpy_files:Numpy",
    }


@hookimpl
def cfcore_hookspecs() -> dict[str, str]:
    return {"series": "cfcore_series.hooks"}
