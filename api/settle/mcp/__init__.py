"""Settle for an assistant, over the Model Context Protocol. It reads, runs and prepares; it can approve nothing."""
