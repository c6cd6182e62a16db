"""Test text classifiers. This module only declares what the plugin offers."""

from pathlib import Path

from cfcore.hooks import hookimpl


@hookimpl
def cfcore_checks() -> dict[str, str]:
    return {"bias": "cfcore_text.bias.check:Bias"}


@hookimpl
def cfcore_demos() -> dict[str, Path]:
    return {"planted_bias": Path(__file__).parent / "demo" / "planted_bias.toml"}
