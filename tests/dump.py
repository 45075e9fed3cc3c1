"""All that is stored, as text to search."""

import json

from django.contrib.sessions.models import Session
from django.db import connection


def dump_tables():
    """Each table's rows, with JSON's escapes undone and sessions decoded."""
    tables = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {connection.ops.quote_name(table)}")
            tables[table] = "\n".join(readable(value) for row in cursor.fetchall() for value in row)
    tables["django_session"] = "\n".join(str(session.get_decoded()) for session in Session.objects.all())
    return tables


def readable(value):
    try:
        return f"{value} {json.loads(value)}"
    except (TypeError, ValueError):
        return str(value)


def tables_holding(*words):
    return {table for table, text in dump_tables().items() if any(word.lower() in text.lower() for word in words)}
