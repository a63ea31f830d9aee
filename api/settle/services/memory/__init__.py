"""Learning from verdicts and payments, and recalling it."""
