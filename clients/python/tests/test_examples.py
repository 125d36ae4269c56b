"""The examples as processes, and the snippets of the docs."""

import base64
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from harness import ROOT, pending
from models import FEE, LEDGER


@pytest.fixture
def start(model, case, tmp_path):
    started = []

    def start(example):
        command = [sys.executable, ROOT / "examples" / example / "agent.py", case]
        env = os.environ | {"PYTHONPATH": str(ROOT / "clients/python/src")}
        started.append(subprocess.Popen(command, cwd=tmp_path, env=env, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.mark.parametrize("example", ["langgraph", "openai-agents"])
def test_an_example_outlasts_its_process(start, model, client, stage, case, example):
    first = start(example)
    proposal = pending(client, case, alive=lambda: first.poll() is None)
    assert first.stdout.readline() == f"Waiting for a decision: {proposal.url}\n"
    first.wait(120) if example == "langgraph" else first.kill()
    stage("advance", hours=48)
    stage.edit(proposal, {"amount": Decimal("20.50")})

    second = start(example)
    output = second.communicate(timeout=120)[0]
    assert (second.returncode, output.count("Waived"), output.count("Waived 20.50 under grant")) == (0, 1, 1)
    assert (len(proposal.answers), proposal.flags) == (1, [])
    assert len(model.requests) == 4, "the model was asked again for what it had already said"
    assert [p.status for p in client.proposals(case=case)] == ["succeeded", "superseded"]


@pytest.fixture
def execute(client, stage, los, model, tmp_path, monkeypatch, capsys):
    """Run a page's snippets in order, approving a proposal in each of some cases, and return what they print."""
    monkeypatch.chdir(tmp_path)

    def execute(page, supplied=(), approved=()):
        for case in supplied:
            los.put_source(f"{case}.ledger", LEDGER, case=case)
        snippets = re.findall(r"^```python\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.S | re.M)
        running = [True]
        with ThreadPoolExecutor(1) as people:
            people.map(lambda case: stage.approve(pending(client, case, alive=lambda: running)), approved)
            try:
                exec("\n".join(snippets), {"__name__": "snippets"})
            finally:
                running.clear()
        return capsys.readouterr().out

    return execute


def test_the_python_page(execute, stage, tmp_path):
    output = execute("python.md", approved=["fee-1", "card-1"])
    assert re.fullmatch(r"Decide at http\S+\nWaived 35.00 under grant \S+\nReplaced 0042\n", output)
    bundle = base64.b64encode((tmp_path / "fee-1.csb").read_bytes()).decode()
    stage("verify", text=(tmp_path / "trust.json").read_text(), bundle=bundle)


def test_the_frameworks_page(execute):
    output = execute("frameworks.md", supplied=["fee-2", "fee-3"], approved=["fee-2", "fee-3"])
    assert re.findall(r'"output": "(.*?)"', output) == ["Waived 35.1", "Waived 35.10"]


def test_the_citations_page(execute):
    assert execute("citations.md", supplied=["fee-4"]) == f"{FEE} supported\n"
