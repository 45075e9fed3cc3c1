from typing import Any

from pydantic_core import to_jsonable_python


def jsonable(value: object) -> Any:
    """The same data in JSON's own types. What JSON has no form for, such as a lazy translation, becomes its text."""
    return to_jsonable_python(value, fallback=str, inf_nan_mode="strings")
