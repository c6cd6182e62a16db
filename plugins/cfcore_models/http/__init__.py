"""Call a model that is served over HTTP."""
