"""One module per check. Every `Check` in this package runs."""
