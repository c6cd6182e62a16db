"""The built-in grammars: a package for each language, with its word classes in ``words.toml``."""
