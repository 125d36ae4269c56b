"""JSON in which numbers keep their digits. A number with a fraction is read as a Decimal."""

import dataclasses
import json
from decimal import MAX_PREC, Context, Decimal
from typing import Any

import simplejson
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

_MOST_PLACES = 100  # written out in full; past that, a number keeps its exponent


def dumps(value: object, *, sort: bool = False) -> str:
    """Raise ValueError or TypeError for what JSON cannot hold, such as NaN."""
    return simplejson.dumps(
        value,
        default=_plain,
        sort_keys=sort,
        use_decimal=False,
        namedtuple_as_object=False,
        encoding=None,  # bytes are not silently taken for text
        allow_nan=False,
        ensure_ascii=False,
        separators=(",", ":"),
    )


def loads(text: str | bytes) -> Any:
    return json.loads(text, parse_float=Decimal)


def canonical(value: object) -> str:
    """The same text for equal values, whatever their order of members and spelling of numbers."""
    normal = json.loads(dumps(value), parse_int=_shortest, parse_float=_shortest)
    return dumps(normal, sort=True)


def _shortest(number: str) -> Decimal:
    return Decimal(number).normalize(Context(prec=MAX_PREC))


def _plain(value: object) -> object:
    # Containers are opened here, since pydantic would turn a Decimal inside one into a string.
    if isinstance(value, Decimal):
        if not value.is_finite():
            raise ValueError(f"JSON has no number {value}")
        return simplejson.RawJSON(f"{value:f}" if -_MOST_PLACES < value.adjusted() < 0 else str(value))
    if isinstance(value, BaseModel):
        return value.model_dump(by_alias=True)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, set | frozenset):
        return sorted(value, key=dumps)  # the same in every process
    if isinstance(value, bytes | bytearray):
        raise TypeError("JSON has no bytes; decode them, or encode them as base64")
    return to_jsonable_python(value)
