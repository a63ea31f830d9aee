"""What Settle learns from verdicts and payments: episodes, profiles, playbooks, and when to stop trusting them."""
