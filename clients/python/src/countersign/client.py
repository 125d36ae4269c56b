"""The blocking and the asynchronous client. They differ only in how they wait."""

import asyncio
import functools
import inspect
import time
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Generic, TypeVar

import httpx
from typing_extensions import Self, Unpack

from countersign.flow import Awaiting, Blocking, P, T, driven
from countersign.gate import Gate, GuardOptions
from countersign.operations import Operations
from countersign.run import AsyncRun, BaseRun, Run

R = TypeVar("R", bound=BaseRun)

# Each waiting call holds a connection, so a cap would let them starve every other request.
_POOL = {"limits": httpx.Limits(max_connections=None, max_keepalive_connections=20)}


class BaseClient(Operations, Generic[R]):
    _run: type[R]

    def run(
        self,
        case: str,
        request: Any,
        *,
        manifest: Mapping[str, Any] | None = None,
        budget: Mapping[str, int] | None = None,
        rerun_of: str | None = None,
        key: str | None = None,
    ) -> R:
        """Return a run, which starts when it is entered. `request` is what the agent was asked.

        With the same `key`, a restarted agent goes on in the same run, with the answers that it has given.
        """
        start = {"case": case, "request": request, "manifest": manifest, "budget": budget, "rerun_of": rerun_of}
        return self._run(self, start, key)


def _guard(client: "Client | AsyncClient", action: str, options: GuardOptions) -> Callable[[Any], Any]:
    if not isinstance(action, str):
        raise TypeError('name the action, as in @client.guard("loan.approve")')

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        # Each of these would return before its body has run, and be recorded as a success.
        inner = inspect.unwrap(function)
        if inspect.isgeneratorfunction(inner) or inspect.isasyncgenfunction(inner):
            raise TypeError("a generator cannot be guarded")
        for callback in filter(None, (function, options.get("on_pending"))):
            is_async = inspect.iscoroutinefunction(callback) or inspect.iscoroutinefunction(inspect.unwrap(callback))
            if is_async != isinstance(client, AsyncClient):
                raise TypeError(f"Client takes plain functions, and AsyncClient `async def` ones: {callback!r}")
        gate = Gate(client, action, function, options)
        guarded = functools.wraps(function)(driven(client, gate.call))
        guarded.__dict__.update(countersign_gate=gate, countersign_guarded=guarded)
        return guarded

    return decorate


class Client(BaseClient[Run], Blocking):
    """Calls one service with one API key. Threads may share it."""

    _http: httpx.Client
    _run = Run

    def _connect(self, options: Mapping[str, Any]) -> None:
        self._http, self._sleep = httpx.Client(**{**_POOL, **options}), time.sleep

    def guard(self, action: str, **options: Unpack[GuardOptions]) -> Callable[[Callable[P, T]], Callable[P, T]]:
        """Make a function run only once its call is approved, with the approved arguments, and once."""
        return _guard(self, action, options)

    def close(self) -> None:
        self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()


class AsyncClient(BaseClient[AsyncRun], Awaiting):
    """Client for asyncio. Use it in one event loop."""

    _http: httpx.AsyncClient
    _run = AsyncRun

    def _connect(self, options: Mapping[str, Any]) -> None:
        self._http, self._sleep = httpx.AsyncClient(**{**_POOL, **options}), asyncio.sleep

    def guard(
        self, action: str, **options: Unpack[GuardOptions]
    ) -> Callable[[Callable[P, Coroutine[Any, Any, T]]], Callable[P, Coroutine[Any, Any, T]]]:
        """Make a function run only once its call is approved, with the approved arguments, and once."""
        return _guard(self, action, options)

    async def close(self) -> None:
        await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.close()
