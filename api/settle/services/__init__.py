"""Use cases: load, call core, commit through the executor."""
