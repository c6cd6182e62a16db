"""Show a result. Reports read only the result, so every check gets them."""
