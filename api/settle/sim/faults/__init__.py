"""The fault harness: the simulated company on real servers of its own, which are killed and starved as it runs."""
