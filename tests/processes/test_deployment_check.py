import os
import subprocess

from tests.stack import MANAGE


def test_the_deployment_check_is_clean_and_serve_insists_on_its_services():
    environment = {
        k: v
        for k, v in os.environ.items()
        if k not in ("SUPPORT_HTTPS", "DATABASE_URL", "REDIS_URL", "DJANGO_ALLOW_ASYNC_UNSAFE")
    }
    subprocess.run([*MANAGE, "check", "--deploy", "--fail-level=WARNING"], env=environment, check=True)
    assert (
        "DATABASE_URL, REDIS_URL"
        in subprocess.run([*MANAGE, "serve"], env=environment, capture_output=True, text=True).stderr
    )
    environment |= {"DATABASE_URL": "sqlite:///shop.db", "REDIS_URL": "redis://127.0.0.1:1", "SECRET_KEY": "k" * 50}
    refusal = subprocess.run([*MANAGE, "serve"], env=environment, capture_output=True, text=True).stderr
    assert "must name a Postgres database" in refusal
