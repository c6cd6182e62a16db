"""The ``keyword_attribution`` check: which words move a model, across a corpus."""
