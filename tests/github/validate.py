"""Hold recorded traffic against GitHub's own schemas: python -m tests.github.validate --help."""

import json
import re
import sys
from argparse import ArgumentParser
from collections import Counter
from functools import cache
from pathlib import Path

import graphql
from jsonschema import Draft4Validator

# GitHub gives these for any operation, and its description lists them for only some.
GENERAL_REFUSALS = (401, 403, 404, 410, 429)


class Rest:
    def __init__(self, path):
        self.spec = json.loads(path.read_bytes(), object_hook=_with_null)
        self.validator = Draft4Validator(self.spec)
        self.operation = cache(self._operation)

    def problems(self, exchange):
        if not (operation := self.operation(exchange["method"].lower(), exchange["path"])):
            if exchange["status"] != 404:
                yield "no such operation"
            return
        known = {self._follow(each)["name"] for each in operation.get("parameters", [])}
        yield from (f"no parameter {name}" for name in exchange["query"].keys() - known)
        body = operation.get("requestBody", {})
        if exchange["request"] is not None or body.get("required"):
            yield from self._against(body, exchange["request"], "request")
        if response := operation["responses"].get(str(exchange["status"])):
            if exchange["response"] is not None:
                yield from self._against(self._follow(response), exchange["response"], "response")
        elif exchange["status"] not in GENERAL_REFUSALS:
            yield f"no status {exchange['status']}"

    def _operation(self, method, path):
        def fits(template):
            pattern = re.sub(r"\{(path|ref|branch)\}$", ".+", template)
            return re.fullmatch(re.sub(r"\{[^}]+\}", "[^/]+", pattern), path)

        found = [t for t, methods in self.spec["paths"].items() if method in methods and fits(t)]
        best = max(found, key=lambda t: (t.count("/"), -t.count("{")), default=None)
        return best and self.spec["paths"][best][method]

    def _against(self, part, value, what):
        schema = part.get("content", {}).get("application/json", {}).get("schema", {})
        for error in self.validator.evolve(schema=schema).iter_errors(value):
            yield f"{what} {error.json_path}: {error.message[:200]}"

    def _follow(self, part):
        if "$ref" not in part:
            return part
        _, components, kind, name = part["$ref"].split("/")
        return self.spec[components][kind][name]


class GraphQL:
    def __init__(self, path):
        self.schema = graphql.build_schema(path.read_text("utf-8"), assume_valid=True)
        self.checked = cache(self._checked)

    def problems(self, exchange):
        document, errors = self.checked(exchange["request"]["query"])
        yield from errors
        if errors or exchange["status"] != 200 or _is_too_costly(exchange["response"]):
            return
        # Run the query on the real schema, with our answer as its data: it must come out the same.
        data = exchange["response"]["data"]
        result = graphql.execute(
            self.schema,
            document,
            data,
            variable_values=exchange["request"].get("variables"),
            field_resolver=lambda source, info, **_: source[info.path.key],
            type_resolver=self._type_of,
        )
        yield from (error.message for error in result.errors or ())
        if not result.errors and result.data != data:
            yield "the answer has other fields or types than the schema gives"

    def _checked(self, query):
        document = graphql.parse(query)
        rules = [*graphql.specified_rules, graphql.NoDeprecatedCustomRule]
        return document, [error.message for error in graphql.validate(self.schema, document, rules)]

    def _type_of(self, value, info, abstract):
        """Without `__typename`, a type that the query names and that has the answer's fields."""
        if "__typename" in value:
            return value["__typename"]
        selections = info.field_nodes[0].selection_set.selections
        named = {s.type_condition.name.value for s in selections if hasattr(s, "type_condition")}
        kinds = [
            k for k in self.schema.get_possible_types(abstract) if value.keys() <= k.fields.keys()
        ]
        return max(kinds, key=lambda kind: (kind.name in named) == bool(value)).name


def _is_too_costly(answer):
    return any(error["type"] == "RESOURCE_LIMITS_EXCEEDED" for error in answer.get("errors", ()))


def _with_null(schema):
    """OpenAPI 3.0's `nullable`, as JSON Schema says it."""
    return {"anyOf": [{"type": "null"}, schema]} if schema.get("nullable") is True else schema


def _shape(value, key=""):
    """Exchanges that differ only in names and numbers need validating once."""
    if isinstance(value, dict):
        return tuple((name, _shape(item, name)) for name, item in value.items())
    if isinstance(value, list):
        return frozenset(map(_shape, value))
    if isinstance(value, str):
        return "" if key in ("body", "title") else re.sub(r"[0-9a-f]*\d[0-9a-f]*", "0", value)
    return value if key == "status" else type(value)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("openapi", type=Path, help="api.github.com.json of @octokit/openapi")
    parser.add_argument("graphql", type=Path, help="schema.graphql of @octokit/graphql-schema")
    parser.add_argument("traffic", type=Path, help="the folder that LOOPBACK_TRAFFIC named")
    args = parser.parse_args()
    rest, queries = Rest(args.openapi), GraphQL(args.graphql)
    total, seen, problems = 0, set(), Counter()
    for file in args.traffic.glob("*.jsonl"):
        for line in file.read_text("utf-8").splitlines():
            exchange, total = json.loads(line), total + 1
            if (shape := _shape(exchange)) not in seen:
                seen.add(shape)
                checker = queries if exchange["path"].endswith("/graphql") else rest
                call = f"{exchange['method']} {_shape(exchange['path'])}"
                problems.update(f"{call}: {problem}" for problem in checker.problems(exchange))
    print(
        *sorted(problems),
        f"{total} exchanges, {len(seen)} distinct, {len(problems)} problems",
        sep="\n",
    )
    return 1 if problems or not total else 0


if __name__ == "__main__":
    sys.exit(main())
