"""The one path by which a file comes onto the books, and leaves them again."""
