"""Adds to each route of the OpenAPI document the errors that it can give."""

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.plumbing import ComponentRegistry
from rest_framework import serializers

ERRORS = {
    "400": "The request is malformed, or the shop's rules refuse it.",
    "401": "The token or key is missing or wrong.",
    "403": "The session is not a customer's, or lacks its CSRF token.",
    "404": "The object or page is missing, or is another customer's.",
    "406": "`Accept` does not allow JSON.",
}
ERRORS_OF_A_POST = {
    "413": "The body is too large.",
    "415": "The body is not JSON.",
    "429": "Try again after the seconds in `Retry-After`.",
}


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="Why, in the language of `Accept-Language`.")
    reason = serializers.CharField(required=False, help_text="On a 401: the cause, for a developer.")


class SchemaWithErrors(AutoSchema):
    def get_operation(
        self, path: str, path_regex: str, path_prefix: str, method: str, registry: ComponentRegistry
    ) -> dict[str, object] | None:
        operation = super().get_operation(path, path_regex, path_prefix, method, registry)
        if operation:
            if "requestBody" in operation:
                operation["requestBody"]["required"] = True
            content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer(), "response").ref}}
            for status, meaning in (ERRORS | (ERRORS_OF_A_POST if self.method == "POST" else {})).items():
                operation["responses"][status] = {"description": meaning, "content": content}
        return operation
