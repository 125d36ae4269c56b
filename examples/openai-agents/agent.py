"""Decide a fee waiver. It can be stopped while it waits, and started again: python agent.py CASE"""

import asyncio
import sys
from decimal import Decimal

from agents import Agent, set_tracing_disabled

import countersign
from countersign.openai_agents import evidence_tools, guarded_tool, run

set_tracing_disabled(True)  # a trace would hold the customer's documents
client = countersign.AsyncClient()


async def announce(proposal: countersign.Proposal) -> None:
    print("Waiting for a decision:", proposal.url, flush=True)


@client.guard("fee.waive", try_again=True, on_pending=announce)
async def waive_fee(amount: Decimal) -> str:
    """Waive this much of the customer's fee. A person must approve it."""
    print(f"Waived {amount} under grant {countersign.current_grant().id}")
    return "waived"


agent = Agent(name="Fees", tools=[*evidence_tools(client), guarded_tool(waive_fee)])


async def main(case: str) -> None:
    request = f"Read {case}.ledger, record your findings, and waive the late fee if it is the customer's first."
    async with client, client.run(case, request, key=f"openai-agents.{case}"):
        result = await run(agent, request, state=f"{case}.json")
    print(result.final_output)


asyncio.run(main(sys.argv[1]))
