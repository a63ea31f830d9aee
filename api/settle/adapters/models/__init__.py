"""Models on the wire: Claude, and any OpenAI-compatible endpoint."""
