import asyncio
import os
import uuid

import pytest

from countersign import AsyncClient, Client
from harness import PAYSLIP, Agent, Proxy, Stage
from models import LEDGER, Model


def pytest_configure():
    if "STAGE_URL" not in os.environ:
        raise pytest.UsageError("these tests need the service: run `go test ./clients/python`")
    # Nothing may leave the machine.
    os.environ |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false", "NO_PROXY": "*"}


@pytest.fixture(scope="session")
def client():
    with Client() as client:
        yield client


@pytest.fixture(scope="session")
def los():
    with Client(token=os.environ["SOURCE_TOKEN"]) as client:
        yield client


@pytest.fixture(scope="session")
def auditor():
    with Client(token=os.environ["AUDITOR_TOKEN"]) as client:
        yield client


@pytest.fixture(scope="session")
def stage():
    stage = Stage()
    yield stage
    stage.http.close()


@pytest.fixture
def case(los):
    """A new case, with a payslip and a ledger."""
    name = "loan-" + uuid.uuid4().hex[:8]
    los.put_source(f"{name}.payslip", PAYSLIP, case=name)
    los.put_source(f"{name}.ledger", LEDGER, case=name)
    return name


@pytest.fixture(params=[Client, AsyncClient])
def agent(request):
    """Each client in turn, behind one blocking face."""
    loop = asyncio.new_event_loop()
    agent = Agent(request.param, loop)
    yield agent
    for client in agent.clients:
        agent.finish(client.close())
    loop.close()


@pytest.fixture
def proxy():
    with Proxy() as proxy:
        yield proxy


@pytest.fixture
def model(monkeypatch):
    with Model() as model:
        for vendor, path in (("OPENAI", "/v1"), ("ANTHROPIC", "")):
            monkeypatch.setenv(f"{vendor}_BASE_URL", model.url + path)
            monkeypatch.setenv(f"{vendor}_API_KEY", "scripted")
        monkeypatch.delenv("OPENAI_API_BASE", raising=False)
        monkeypatch.delenv("ANTHROPIC_AUTH_TOKEN", raising=False)
        yield model
