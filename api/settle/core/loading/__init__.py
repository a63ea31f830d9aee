"""Source facts come onto the books here, from the API, files and connectors alike."""
