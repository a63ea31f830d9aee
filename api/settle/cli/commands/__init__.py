"""One module per command, each exposing `command`. Heavy imports stay inside the function, so help is instant."""
