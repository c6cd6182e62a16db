"""Tools for those who write plugins and configs. This module only declares what the plugin offers."""

from cfcore import hookimpl


@hookimpl
def cfcore_commands() -> dict[str, str]:
    return {
        "plugins": "cfcore_authoring.listing:Plugins",
        "describe": "cfcore_authoring.listing:Describe",
        "schema": "cfcore_authoring.listing:Schema",
        "new": "cfcore_authoring.commands:New",
        "check-plugin": "cfcore_authoring.commands:CheckPlugin",
    }
