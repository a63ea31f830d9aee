"""RQ entry points and the tick loop."""
