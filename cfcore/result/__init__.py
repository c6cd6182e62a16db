"""The result of a check: its fields, their redaction, their JSON file, and the class that users see."""
