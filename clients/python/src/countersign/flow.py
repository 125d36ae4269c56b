"""Logic is written once, as a generator that yields each call that would block.

A blocking client makes the call and an asynchronous one awaits it. Either sends back its value,
or throws its exception in.
"""

import functools
from collections.abc import Callable, Coroutine, Generator
from typing import Any, Concatenate, Generic, ParamSpec, TypeAlias, TypeVar, overload

P = ParamSpec("P")
T = TypeVar("T")

Flow: TypeAlias = Generator[Callable[[], Any], Any, T]


class Blocking:
    """Its operations block."""

    @staticmethod
    def _drive(flow: Flow[T]) -> T:
        resume: Callable[[Any], Callable[[], Any]] = flow.send
        value = None
        while True:
            try:
                call = resume(value)
            except StopIteration as stop:
                return stop.value  # type: ignore[no-any-return]
            try:
                resume, value = flow.send, call()
            except BaseException as error:
                resume, value = flow.throw, error


class Awaiting:
    """Its operations are coroutines."""

    @staticmethod
    async def _drive(flow: Flow[T]) -> T:
        resume: Callable[[Any], Callable[[], Any]] = flow.send
        value = None
        while True:
            try:
                call = resume(value)
            except StopIteration as stop:
                return stop.value  # type: ignore[no-any-return]
            try:
                resume, value = flow.send, await call()
            except BaseException as error:
                resume, value = flow.throw, error


class Operation(Generic[P, T]):
    """Makes a flow a method that blocks or is awaited, as its object does. Other flows use `flow`."""

    def __init__(self, flow: Callable[Concatenate[Any, P], Flow[T]]) -> None:
        self.flow = flow
        self.__doc__ = flow.__doc__

    @overload
    def __get__(self, instance: None, owner: type) -> "Operation[P, T]": ...
    @overload
    def __get__(self, instance: Blocking, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, instance: Awaiting, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, instance: Blocking | Awaiting | None, owner: type) -> object:
        if instance is None:
            return self
        return driven(instance, self.flow.__get__(instance))


def driven(driver: Blocking | Awaiting, flow: Callable[..., Flow[Any]]) -> Callable[..., Any]:
    """Return a function or a coroutine function, with the flow's name and signature."""

    def blocking(*args: Any, **kwargs: Any) -> Any:
        return Blocking._drive(flow(*args, **kwargs))

    async def awaiting(*args: Any, **kwargs: Any) -> Any:
        return await Awaiting._drive(flow(*args, **kwargs))

    return functools.wraps(flow)(awaiting if isinstance(driver, Awaiting) else blocking)
