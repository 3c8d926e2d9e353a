"""Run a GraphQL query over plain objects. `validate.py` checks it against GitHub's schema.

An object is a dict with `__typename`. A value may be a function of the field's arguments.
"""

from functools import lru_cache

from graphql import Undefined, parse, value_from_ast_untyped
from graphql.language import FieldNode, FragmentDefinitionNode, FragmentSpreadNode

from tests.github.web import RefusalError

_TYPES = {403: "FORBIDDEN", 404: "NOT_FOUND"}
_NEVER_NULL = ("issues", "pullRequests")

parsed = lru_cache(maxsize=64)(lambda query: parse(query, no_location=True))


def execute(query, variables, root):
    definitions = parsed(query).definitions
    fragments = {d.name.value: d for d in definitions if isinstance(d, FragmentDefinitionNode)}
    errors = []

    def fields(selections, typename):
        for node in selections.selections:
            if isinstance(node, FieldNode):
                yield node
                continue
            part = fragments[node.name.value] if isinstance(node, FragmentSpreadNode) else node
            if part.type_condition.name.value == typename:
                yield from fields(part.selection_set, typename)

    def resolve(value, node, path):
        if value is None or node.selection_set is None:
            return value
        if isinstance(value, list):
            return [resolve(item, node, [*path, index]) for index, item in enumerate(value)]
        result = {}
        for field in fields(node.selection_set, value.get("__typename")):
            key, found = (field.alias or field.name).value, value[field.name.value]
            try:
                found = found(**_arguments(field, variables)) if callable(found) else found
                result[key] = resolve(found, field, [*path, key])
            except RefusalError as refusal:
                if field.name.value in _NEVER_NULL:  # so what holds it becomes null
                    raise
                kind = _TYPES.get(refusal.response.status, "UNPROCESSABLE")
                errors.append({"type": kind, "path": [*path, key], "message": str(refusal)})
                result[key] = None
        return result

    return {"data": resolve(root, definitions[0], [])} | ({"errors": errors} if errors else {})


def connection(items, shape=lambda item: item, first=None, last=None, after=None):
    if not 0 < (first or last or 0) <= 100:
        raise RefusalError(422, "You must provide a `first` or `last` value between 1 and 100.")
    start = int(after or 0) if first else max(len(items) - last, 0)
    part = items[start : start + (first or last)]
    end = start + len(part)
    return {
        "nodes": lambda: [shape(item) for item in part],
        "totalCount": len(items),
        "pageInfo": {"hasNextPage": end < len(items), "endCursor": str(end) if part else None},
    }


def _arguments(field, variables):
    given = {
        a.name.value: value_from_ast_untyped(a.value, variables) for a in field.arguments or ()
    }
    return {name: value for name, value in given.items() if value is not Undefined}
