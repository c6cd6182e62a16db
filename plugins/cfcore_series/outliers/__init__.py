"""Outlier detectors, the methods of the Plausibility metric."""
