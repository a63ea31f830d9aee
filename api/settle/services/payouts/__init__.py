"""Payouts and fees: their stages of a run, and what a person or an assistant asks about them."""
