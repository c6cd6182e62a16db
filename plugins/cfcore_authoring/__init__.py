"""Tools for those who write plugins and configs. This module only declares what the plugin offers."""

from cfcore import hookimpl


@hookimpl
def cfcore_commands() -> dict[str, str]:
    return {
        "plugins": "cfcore_authoring.listing:Plugins",
        "describe": "cfcore_authoring.describe:Describe",
        "schema": "cfcore_authoring.schema:PrintSchema",
        "new": "cfcore_authoring.scaffold:New",
        "check-plugin": "cfcore_authoring.conformance.kit:CheckPlugin",
    }
