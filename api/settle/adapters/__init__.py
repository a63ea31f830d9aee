"""The outside: files, models, mail and connectors."""
