"""Settings of the PostgreSQL that the tests started."""

import psycopg
from psycopg import sql


def configure_server(endpoints, **values):
    with psycopg.connect(endpoints.migration_url, autocommit=True) as connection:
        for name, value in values.items():
            connection.execute(sql.SQL("ALTER SYSTEM SET {} = {}").format(sql.Identifier(name), value))
        connection.execute("SELECT pg_reload_conf()")
