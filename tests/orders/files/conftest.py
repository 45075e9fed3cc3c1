import csv
import io

import pytest
from django.core.management import call_command


@pytest.fixture
def sheet(db, tmp_path, settings):
    """Imports rows that are given as dictionaries, and returns what the command printed."""
    settings.SUPPORT_WEBHOOK_URL = "https://warehouse.example/hook"  # Or each change would wait for staff.

    def import_rows(*rows, options=(), encoding="utf-8"):
        path, output = tmp_path / "orders.csv", io.StringIO()
        with path.open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row))
            writer.writeheader()
            writer.writerows(rows)
        call_command("import_orders", path, "--currency", "USD", *options, stdout=output)
        return output.getvalue()

    return import_rows
