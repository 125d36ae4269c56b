"""Tools for the OpenAI Agents SDK, and a runner that outlasts a restart."""

import asyncio
import inspect
import os
import tempfile
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from agents import Agent, FunctionTool, RunContextWrapper, Runner, RunResult, RunState, TResponseInputItem
from agents.exceptions import UserError
from agents.items import ToolApprovalItem

from countersign import tools
from countersign.client import AsyncClient, Client
from countersign.errors import CountersignError

__all__ = ["evidence_tools", "guarded_tool", "run"]


def guarded_tool(function: Callable[..., Any], *, local: Mapping[str, Any] | None = None) -> FunctionTool:
    """Make a tool of a guarded function. It waits for the decision. `local` has its local parameters' values."""
    tool = _adapt(tools.guarded_tool(function, local, wait=True))
    tool.needs_approval = _pause_to_save
    return tool


def evidence_tools(client: Client | AsyncClient) -> list[FunctionTool]:
    """The tools `read_source` and `record_answer`, which work in the current run."""
    return [_adapt(tool) for tool in tools.evidence_tools(client)]


def _adapt(tool: tools.Tool) -> FunctionTool:
    async def invoke(_: object, arguments: str) -> Any:
        # The arguments are still the model's text, so numbers keep their digits.
        if inspect.iscoroutinefunction(tool.invoke):
            return await tool.invoke(arguments)
        return await asyncio.to_thread(tool.invoke, arguments)

    return FunctionTool(tool.name, tool.description, tool.schema, invoke, strict_json_schema=False)


_saving: ContextVar[bool] = ContextVar("countersign.saving", default=False)


async def _pause_to_save(context: RunContextWrapper[Any], arguments: dict[str, Any], call: str) -> bool:
    return _saving.get()


def _is_guarded(item: ToolApprovalItem) -> bool:
    return any(
        isinstance(tool, FunctionTool) and tool.name == item.tool_name and tool.needs_approval is _pause_to_save
        for tool in item.agent.tools
    )


async def run(
    agent: Agent[Any],
    input: str | list[TResponseInputItem] | RunState[Any],
    *,
    state: str | os.PathLike[str],
    **options: Any,
) -> RunResult:
    """Runner.run, with the conversation saved in the file `state` before each guarded call.

    If that file exists, the run goes on from it, and `input` is not used. It is removed on returning.
    """
    path, token = Path(state), _saving.set(True)
    context = options.pop("context", None)
    try:
        if saved := await asyncio.to_thread(_load, path):
            input, context = await RunState.from_string(agent, saved, context_override=context), None
        result = await Runner.run(agent, input, context=context, **options)
        while guarded := [item for item in result.interruptions if _is_guarded(item)]:
            paused = result.to_state()
            for item in guarded:
                paused.approve(item)  # this only lets the tool ask the service
            await asyncio.to_thread(_save, path, paused.to_string())
            result = await Runner.run(agent, paused, **options)
    except UserError as error:  # the SDK wraps a tool's exception
        if isinstance(cause := error.__cause__, CountersignError):
            raise cause from cause.__cause__
        raise
    finally:
        _saving.reset(token)
    await asyncio.to_thread(path.unlink, missing_ok=True)
    return result


def _load(path: Path) -> str | None:
    return path.read_text(encoding="utf-8-sig") if path.exists() else None


def _save(path: Path, state: str) -> None:
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(state.encode())
        file.flush()
        os.fsync(file.fileno())
    Path(file.name).replace(path)
