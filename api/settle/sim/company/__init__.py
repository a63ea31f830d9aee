"""A simulated wholesaler and its customers. It knows nothing of how Settle works, only what Settle mails to it."""
