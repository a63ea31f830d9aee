"""Optional helps to memory search. Each raises `Unavailable` when it cannot answer, and search goes on without it."""
