"""Settle gets a business the money it is owed, and proves every action."""
