"""Rewrite a text's mentions of one group as another group."""
