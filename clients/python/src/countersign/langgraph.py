"""LangGraph tools. A pending proposal interrupts the graph, which can be resumed days later."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from langchain_core.runnables import ensure_config
from langchain_core.tools import BaseTool
from langgraph.types import interrupt

from countersign import tools
from countersign.client import AsyncClient, Client
from countersign.errors import Pending
from countersign.scope import about

__all__ = ["evidence_tools", "guarded_tool"]


def guarded_tool(function: Callable[..., Any], *, local: Mapping[str, Any] | None = None) -> BaseTool:
    """Make a tool of a guarded function. `local` has the values of its local parameters."""
    return _adapt(tools.guarded_tool(function, local, wait=False))


def evidence_tools(client: Client | AsyncClient) -> list[BaseTool]:
    """The tools `read_source` and `record_answer`, which work in the current run."""
    return [_adapt(tool) for tool in tools.evidence_tools(client)]


def _adapt(tool: tools.Tool) -> BaseTool:
    return _Tool(name=tool.name, description=tool.description, args_schema=tool.schema, call=tool.invoke)


@contextmanager
def _interrupting() -> Iterator[None]:
    with about(ensure_config().get("configurable", {}).get("countersign_case")):
        try:
            yield
        except Pending as pending:
            p = pending.proposal
            # Each earlier resume makes interrupt return once. Its value is ignored: only the service approves.
            while True:
                interrupt({"proposal": p.id, "url": p.url, "case": p.case, "action": p.action})


class _Tool(BaseTool):
    call: Callable[[Mapping[str, Any]], Any]

    def _run(self, /, **arguments: Any) -> Any:
        if inspect.iscoroutinefunction(self.call):
            raise TypeError(f"{self.name} uses an AsyncClient: run the graph with ainvoke")
        with _interrupting():
            return self.call(arguments)

    async def _arun(self, /, **arguments: Any) -> Any:
        if not inspect.iscoroutinefunction(self.call):
            return await super()._arun(**arguments)
        with _interrupting():
            return await self.call(arguments)
