import itertools
import json
from pathlib import Path

import schemathesis

from settle.runtime.processes import collect_garbage_seldom

collect_garbage_seldom()

# Each list's records, by its path. Made-up ids alone would stop most requests at a 404.
LISTS = json.loads(Path("lists.json").read_text())
_turns = itertools.count()


@schemathesis.serializer("message/rfc822")
def as_mail(context, value):
    content = getattr(value, "data", value)
    return content if isinstance(content, bytes) else str(content).encode(errors="replace")


@schemathesis.hook
def before_load_schema(context, raw_schema):
    """It sends each value of an enumeration to each route. One currency of each exponent is as telling."""
    raw_schema["components"]["schemas"]["Currency"]["enum"] = ["USD", "JPY", "KWD"]
    raw_schema["components"]["schemas"]["Language"]["enum"] = ["en-GB", "fr"]


@schemathesis.hook
def before_call(context, case, kwargs):
    if case.meta and case.meta.generation.mode.is_positive and next(_turns) % 5:
        if case.meta.phase.name.value == "stateful" and LISTS.get(case.path) and case.method == "GET":
            case.query = {}  # a random filter empties the list, and no link leads on from that
        if "id" in (case.path_parameters or {}):
            case.path_parameters["id"] = _real(case.path.partition("/{")[0], "id", case.path_parameters["id"])
        if isinstance(case.body, dict) and case.media_type == "application/json":
            case.body = _with_real_ids("", case.body)


def _real(path, field, otherwise):
    rows = LISTS.get(path)
    return rows[next(_turns) % len(rows)].get(field, otherwise) if rows else otherwise


def _with_real_ids(name, value):
    if isinstance(value, dict):
        return {key: _with_real_ids(key, inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_with_real_ids(name.removesuffix("s"), inner) for inner in value]
    field = "external_id" if name.endswith("_external_id") else "id"
    if not (isinstance(value, str) and name.endswith(f"_{field}")):
        return value
    noun = name.removesuffix(f"_{field}").replace("_", "-")
    return _real(f"/v1/{ALIASES.get(noun, noun)}s", field, value)


ALIASES = {"into": "customer", "parent": "customer", "collector": "member", "account": "bank-account"}
