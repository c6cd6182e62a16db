"""Load and call the models of other libraries. This module only declares what the plugin offers."""

from cfcore import hookimpl


@hookimpl
def cfcore_model_loaders() -> dict[str, str]:
    return {
        "import": "cfcore_models.python_objects:Import",
        "torch": "cfcore_models.torch_modules:Torch",
        ".keras": "cfcore_models.keras_models:Keras",
        **dict.fromkeys([".joblib", ".pkl", ".pickle"], "cfcore_models.python_objects:Pickle"),
        "hf": "cfcore_models.hugging_face:HuggingFace",
        "instancelib": "cfcore_models.instancelib:InstanceLib",
    }


@hookimpl
def cfcore_backends() -> dict[str, str]:
    return {
        "model_interface": "cfcore_models.interfaces:interface_of",
        "load_model": "cfcore_models.references:load_model",
    }
