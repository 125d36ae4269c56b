"""Turns a function's call into a proposal's arguments, and approved arguments back into a call."""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import cached_property
from typing import Any, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, TypeAdapter, create_model

from countersign import exactjson


class Signature:
    """Annotations say what each JSON value becomes. `local` parameters are passed on and never proposed."""

    def __init__(self, function: Callable[..., Any], local: Collection[str]) -> None:
        self._function, self._signature = function, inspect.signature(function)
        parameters = self._signature.parameters
        if unknown := set(local) - set(parameters):
            raise TypeError(f"{function.__name__} has no parameter {min(unknown)}")
        if any(p.kind in (p.VAR_POSITIONAL, p.VAR_KEYWORD) for p in parameters.values()):
            raise TypeError(f"{function.__name__} must name each parameter, so that an approver sees what it is")
        self.local = {*local, *({"self", "cls"} & set(list(parameters)[:1]))}
        self._proposed = [p for p in parameters.values() if p.name not in self.local]

    def _hint(self, name: str) -> Any:
        # One at a time: the type of a local parameter need not exist at run time.
        def holder() -> None: ...

        holder.__annotations__ = {name: self._function.__annotations__.get(name, Any)}
        return get_type_hints(holder, inspect.unwrap(self._function).__globals__, include_extras=True)[name]

    @cached_property
    def _model(self) -> type[BaseModel]:
        # Aliases, because a parameter may have a name that pydantic reserves.
        fields: dict[str, Any] = {
            f"p{i}": (self._hint(p.name), Field(... if p.default is p.empty else p.default, alias=p.name))
            for i, p in enumerate(self._proposed)
        }
        config = ConfigDict(extra="forbid", validate_default=True)
        return create_model(self._function.__name__, __config__=config, **fields)

    def schema(self) -> dict[str, Any]:
        return self._model.model_json_schema()

    def split(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return a call's arguments by name: those to propose, and the local ones."""
        named = self._signature.bind(*args, **kwargs).arguments
        local = {name: named.pop(name) for name in self.local if name in named}
        return named, local

    def convert(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """Give arguments their annotated types and defaults, or raise ValueError."""
        values = self._model.model_validate(args)
        return {p.name: getattr(values, f"p{i}") for i, p in enumerate(self._proposed)}

    def to_json(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """A copy as the service will hold it, which later changes to the caller's objects do not reach."""
        return dict(exactjson.loads(exactjson.dumps(self.convert(args))))

    def call(self, named: Mapping[str, Any]) -> Any:
        bound = self._signature.bind_partial()
        bound.arguments.update(named)
        bound.apply_defaults()
        return self._function(*bound.args, **bound.kwargs)

    def returned(self, output: Any) -> Any:
        """A recorded output as the function's return type, or as JSON if it is not of that type."""
        try:
            return TypeAdapter(self._hint("return")).validate_python(output)
        except (ValueError, NameError, PydanticUserError):
            return output
