from decimal import Decimal

from orders.exporting import Data
from orders.importing.sheets.payments import ledger_of
from orders.importing.sheets.sheet import Row


def ledger(row: Row, status: str, total: Decimal) -> list[Data]:
    return ledger_of(row, {"status": status, "total": total, "lines": []}, Decimal(0))
