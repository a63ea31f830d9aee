"""Keeping the ERP in step: what waits to be posted in it, reading it, and writing back."""
