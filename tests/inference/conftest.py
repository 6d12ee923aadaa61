import pytest
from stand_in import KEY, StandIn


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server = StandIn()
    yield server
    server.stop()
