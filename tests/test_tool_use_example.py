"""The example that docs/learn/tool-use.md teaches with, against a model that refuses a badly paired history."""

import runpy
from pathlib import Path

import pytest

from tests.standin import Step

EXAMPLE = Path(__file__).parents[1] / "examples/tool_use.py"


@pytest.fixture
def run_example(model, monkeypatch, capsys):
    def run():
        monkeypatch.setenv("ANTHROPIC_API_KEY", "stand-in")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
        monkeypatch.setattr("sys.argv", ["tool_use.py", "Where is A2024?"])
        runpy.run_path(str(EXAMPLE), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_each_call_gets_its_result_and_a_foreign_order_is_missing(run_example, model):
    calls = [("get_order", {"order_number": number}) for number in ("A2024", "B2025", "B9999", [])] + [("other", {})]
    model.will(Step(calls=calls), Step("It has shipped."))

    assert run_example() == "It has shipped.\n"
    own, foreign, missing, *_misused = model.results
    assert [result["is_error"] for result in model.results] == [False, True, True, True, True]
    assert "shipped" in own["content"]
    assert foreign["content"].replace("B2025", "B9999") == missing["content"]


def test_a_model_that_keeps_calling_is_stopped(run_example, model):
    model.otherwise = Step(calls=[("get_order", {"order_number": "A2024"})])
    run_example()
    assert [request["tool_choice"]["type"] for request in model.requests] == ["auto", "auto", "auto", "none"]
