"""The REST API: thin handlers on the services."""
