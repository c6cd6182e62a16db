"""Load and call the models of other libraries. This module only declares what the plugin offers."""

from cfcore import hookimpl


@hookimpl
def cfcore_model_loaders() -> dict[str, str]:
    return {
        "import": "cfcore_models.python_objects:Import",
        "torch": "cfcore_models.networks.torch_modules:Torch",
        ".keras": "cfcore_models.networks.keras_models:Keras",
        **dict.fromkeys([".joblib", ".pkl", ".pickle"], "cfcore_models.python_objects:Pickle"),
        "hf": "cfcore_models.hugging_face:HuggingFace",
        "hf-generate": "cfcore_models.hugging_face.generation:HuggingFaceGenerate",
        "instancelib": "cfcore_models.instancelib:InstanceLib",
        "chat": "cfcore_models.chat.loader:Chat",
        "http": "cfcore_models.http.loaders:Http",
        "https": "cfcore_models.http.loaders:Https",
    }


@hookimpl
def cfcore_backends() -> dict[str, str]:
    return {
        "model_interface": "cfcore_models.interfaces:interface_of",
        "writer": "cfcore_models.writers:as_writer",
        "rearranged_gradients": "cfcore_models.gradients:rearranged",
        "load_model": "cfcore_models.references:load_model",
    }
