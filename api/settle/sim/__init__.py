"""The simulated company, evaluation and benchmarks. Only the CLI imports this."""
