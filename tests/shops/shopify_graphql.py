"""Runs a GraphQL query on plain dictionaries: by Shopify's schema if SHOPIFY_SCHEMA names it, else by its selections.

A field is a value, or a function of the field's arguments.
"""

import functools
import gzip
import json
import math
import os

import graphql
from graphql import FieldNode, GraphQLError, Undefined, value_from_ast_untyped


class Denied(GraphQLError):
    """An error that Shopify itself gives. Any other is a flaw in the query or in the stand-in."""

    def __init__(self, message, code="ACCESS_DENIED"):
        super().__init__(message, extensions={"code": code})


@functools.cache
def official_schema():
    if not (path := os.environ.get("SHOPIFY_SCHEMA")):
        return None
    with gzip.open(path) as file:
        return graphql.build_client_schema(json.load(file)["data"], assume_valid=True)


@functools.cache
def parse(text):
    document = graphql.parse(text)
    rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
    if (schema := official_schema()) and (errors := graphql.validate(schema, document, rules)):
        raise errors[0]
    return document


def given(value):
    """Without the members whose variables were left out."""
    if isinstance(value, dict):
        return {name: given(member) for name, member in value.items() if member is not Undefined}
    return [given(member) for member in value] if isinstance(value, list) else value


def connection(nodes):
    def page(first=None, after=None, **_):
        assert first and first <= 250, "A connection needs `first`, of 250 at most."
        rest = nodes[int(after or 0) :]
        info = {
            "hasNextPage": len(rest) > first,
            "endCursor": str(int(after or 0) + len(rest[:first])) if rest else None,
        }
        return {"nodes": rest[:first], "edges": [{"node": node} for node in rest[:first]], "pageInfo": info}

    return page


class Query:
    def __init__(self, text, variables, name=None):
        self.document, self.name, self.sent = parse(text), name, variables
        self.operation = graphql.get_operation_ast(self.document, name)
        self.is_mutation = self.operation.operation.value == "mutation"
        self.fragments = {d.name.value: d for d in self.document.definitions if d.kind == "fragment_definition"}
        declared = [d for d in self.operation.variable_definitions or () if d.default_value]
        self.variables = {d.variable.name.value: value_from_ast_untyped(d.default_value) for d in declared} | variables
        self.roots = [nodes[0].name.value for nodes in self.fields([self.operation]).values()]

    def arguments(self, node):
        return given({a.name.value: value_from_ast_untyped(a.value, self.variables) for a in node.arguments or ()})

    def directive(self, node, name):
        return next((self.arguments(d) for d in node.directives or () if d.name.value == name), {})

    def fields(self, parents, typename=None):
        """The fields that these nodes select, by their names in the answer."""
        found = {}
        for node in (node for parent in parents for node in parent.selection_set.selections):
            if self.directive(node, "skip").get("if") or not self.directive(node, "include").get("if", True):
                continue
            if isinstance(node, FieldNode):
                found.setdefault((node.alias or node.name).value, []).append(node)
                continue
            fragment = node if node.kind == "inline_fragment" else self.fragments[node.name.value]
            if not typename or not fragment.type_condition or fragment.type_condition.name.value == typename:
                for name, nodes in self.fields([fragment], typename).items():
                    found.setdefault(name, []).extend(nodes)
        return found

    def cost(self, parents=None):
        """By a formula that was fitted to other people's recordings, as Shopify does not publish its own."""
        total = 10 * len(self.roots) if self.is_mutation and not parents else 0
        for nodes in self.fields(parents or [self.operation]).values():
            name = nodes[0].name.value
            if not nodes[0].selection_set or name.endswith("Set") or name == "pageInfo":
                continue
            if first := self.arguments(nodes[0]).get("first"):
                total += 2 + self.cost(nodes) * max(1, int(2 * math.log(first)))
            else:
                total += (name != "edges") + self.cost(nodes)
        return total

    def resolve(self, source, node):
        assert node.name.value in source, f"The stand-in has no `{node.name.value}` beside {list(source)[:4]}."
        value, arguments = source[node.name.value], self.arguments(node)
        if key := self.directive(node, "idempotent").get("key"):
            arguments["idempotency_key"] = key
        return value(**arguments) if callable(value) else value

    def run(self, root):
        """The data, and a list of errors."""
        if schema := official_schema():
            return graphql.execute_sync(
                schema,
                self.document,
                root,
                variable_values=self.sent,
                operation_name=self.name,
                field_resolver=lambda source, info, **_: self.resolve(source, info.field_nodes[0]),
            )
        errors = []
        return self.select(root, [self.operation], [], errors), errors

    def select(self, source, parents, path, errors):
        if source is None or not parents[0].selection_set:
            return source
        if isinstance(source, list):
            return [self.select(item, parents, [*path, index], errors) for index, item in enumerate(source)]
        answer = {}
        for name, nodes in self.fields(parents, source.get("__typename")).items():
            try:
                answer[name] = self.select(self.resolve(source, nodes[0]), nodes, [*path, name], errors)
            except Denied as error:
                answer[name] = None
                errors.append(graphql.located_error(error, nodes, [*path, name]))
        return answer
