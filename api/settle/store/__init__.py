"""SQL on psycopg: the only code that knows tables."""
