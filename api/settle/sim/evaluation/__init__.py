"""`settle eval`: the real pipeline against the simulated company's ground truth."""
