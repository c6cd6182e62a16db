"""The hooks through which plugins add components for time series."""

from collections.abc import Mapping

from cfcore import hookspec


@hookspec("cfcore_series.contracts:Metric")
def cfcore_metrics() -> Mapping[str, type | str] | None:
    """Name subclasses of `Metric`, which score counterfactuals."""


@hookspec("cfcore_series.contracts:Distance")
def cfcore_distances() -> Mapping[str, type | str] | None:
    """Name subclasses of `Distance`. Each works in every component that takes a distance."""


@hookspec("cfcore_series.contracts:OutlierDetector")
def cfcore_outlier_detectors() -> Mapping[str, type | str] | None:
    """Name subclasses of `OutlierDetector`, the methods of the Plausibility metric."""


@hookspec("cfcore_series.contracts:Explainer")
def cfcore_explainers() -> Mapping[str, type | str] | None:
    """Name subclasses of `Explainer`, which make counterfactuals."""
