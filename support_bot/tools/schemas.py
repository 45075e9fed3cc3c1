"""pydantic's JSON Schema, cut down to what tells a model something. It is sent with every request."""

from typing import Any

from pydantic import BaseModel, TypeAdapter

from orders.validation import Key, Label, Text

Schema = dict[str, Any]
# Their limits only guard the database, and most arguments are of one of these types.
STORABLE_TEXT = [TypeAdapter(kind).json_schema() for kind in (Key, Label, Text)]
NEEDLESS = {"title", "discriminator", "$defs"}
HOLD_A_SCHEMA = {"items", "additionalProperties", "propertyNames", "contains", "not"}
HOLD_A_LIST = {"anyOf", "oneOf", "allOf", "prefixItems"}
HOLD_A_MAPPING = {"properties", "patternProperties"}


def input_schema(arguments: type[BaseModel]) -> Schema:
    schema = arguments.model_json_schema()
    kept = compact(schema, schema.get("$defs", {}))
    kept.pop("description", None)  # The tool has its own.
    return kept


def compact(schema: Schema, definitions: dict[str, Schema]) -> Schema:
    """References are written out, as small models follow them badly. Only a recursive type keeps its own."""
    recursive: dict[str, Schema] = {}

    def walk(part: Schema, inside: tuple[str, ...]) -> Schema:
        if "$ref" in part:
            name, part = part["$ref"].rpartition("/")[2], dict(part)
            if name not in inside:
                del part["$ref"]
                return walk(definitions[name] | part, (*inside, name))
            if name not in recursive:
                recursive[name] = {}  # Claimed first, as the walk below meets the name again.
                recursive[name] = walk(definitions[name], (name,))
        kept = without_noise(part)
        for word, value in kept.items():
            if word in HOLD_A_SCHEMA and isinstance(value, dict):
                kept[word] = walk(value, inside)
            elif word in HOLD_A_LIST:
                kept[word] = [walk(each, inside) for each in value]
            elif word in HOLD_A_MAPPING:
                kept[word] = {name: walk(without_null(each), inside) for name, each in value.items()}
        return kept

    kept = walk(schema, ())
    return kept | {"$defs": recursive} if recursive else kept


def without_noise(schema: Schema) -> Schema:
    noise = NEEDLESS | ({"default"} if schema.get("default") in (None, "", [], {}) else set())
    for text in STORABLE_TEXT:
        if text.items() <= schema.items():
            noise |= text.keys() - {"type"}
    return {word: value for word, value in schema.items() if word not in noise}


def without_null(schema: Schema) -> Schema:
    """Where null is the default, leaving the argument out says the same."""
    if "anyOf" not in schema or schema.get("default", ...) is not None:
        return schema
    options = [option for option in schema["anyOf"] if option.get("type") != "null"]
    rest = {word: value for word, value in schema.items() if word != "anyOf"}
    return (options[0] if len(options) == 1 else {"anyOf": options}) | rest
