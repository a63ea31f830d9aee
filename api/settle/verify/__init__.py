"""The auditor's view: rebuilds the books from events and compares them with the tables."""
