import atexit
import os
import shutil
import tempfile
from urllib.parse import urlsplit

# Whatever is set on this machine, tests reach no real model and no real data folder.
SERVICES = ("ANTHROPIC_", "OPENAI_", "KUAIDI100_", "EASYPOST_", "EMAIL_", "WOOCOMMERCE_", "SHOPIFY_", "WECHAT_")
for name in [name for name in os.environ if name.startswith(("SUPPORT_", *SERVICES))]:
    del os.environ[name]
folder = tempfile.mkdtemp(prefix="support-bot-tests-")
atexit.register(shutil.rmtree, folder, ignore_errors=True)
os.environ |= {"SUPPORT_DATA_DIR": folder, "SUPPORT_HTTPS": "0", "SUPPORT_LOG_LEVEL": "WARNING"}
os.environ["SUPPORT_TIME_ZONE"] = "Asia/Shanghai"  # Not UTC, so that a date taken in the wrong zone shows.
# pytest-django sets this. A command that a test starts would inherit it, and lose its stand-in to the lines above.
os.environ.pop("DJANGO_SETTINGS_MODULE", None)
# Playwright's event loop makes Django take the test's own thread for an async one.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
# Tests clear the cache, so each parallel worker (gw0, gw1, ...) takes a Redis database of its own.
if (worker := os.environ.get("PYTEST_XDIST_WORKER")) and (redis_url := os.environ.get("REDIS_URL")):
    os.environ["REDIS_URL"] = urlsplit(redis_url)._replace(path=worker.removeprefix("gw")).geturl()

from config.settings import *  # noqa: E402, F403
from config.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["ENGINE"] = "tests.pooled_sqlite"
    # A file, not memory, so that threads meet the same locks as in the demo.
    DATABASES["default"]["TEST"] = {"NAME": f"{folder}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
else:
    DATABASES["default"]["OPTIONS"]["pool"]["max_size"] = 30

SUPPORT_IDENTITY_SECRET = "a-secret-for-tests-0123456789abcdef0123456789"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SUPPORT_POLL_HOLD_SECONDS = 0
# With no host, a test that forgets its stand-in fails before it connects to anything.
WECHAT_URL = ""
# Otherwise every test client begins by listing all static files.
WHITENOISE_AUTOREFRESH = True
