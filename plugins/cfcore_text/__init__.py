"""Test text classifiers. This module only declares what the plugin offers."""
