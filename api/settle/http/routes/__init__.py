"""One module per resource. Every handler in this package is served."""
