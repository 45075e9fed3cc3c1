import pytest
from django.core.management import CommandError, call_command

from support_bot.evaluation.runner import pass_hat


def test_it_refuses_to_run_on_ordinary_settings():
    with pytest.raises(CommandError, match="throwaway database"):
        call_command("evaluate")


def test_pass_hat_is_the_chance_that_k_tries_all_pass():
    assert [pass_hat([4, 2, 0], repeat=4, k=k) for k in (1, 2, 4)] == pytest.approx([1 / 2, 7 / 18, 1 / 3])
