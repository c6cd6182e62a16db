"""Keep secrets and absolute paths out of what is written."""
