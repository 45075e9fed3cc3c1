import gzip
import re

import pytest

from support_bot.web.static_files import version

GZIP = {"Accept-Encoding": "gzip"}


def test_a_pages_script_and_its_imports_come_compressed_and_are_kept(client, db, settings):
    script = re.search(r'type="module" src="(.*?)"', client.get("/embed").text)[1]
    response = client.get(script.replace("embedded.js", "api.js"), headers=GZIP)
    assert response["Cache-Control"] == "public, max-age=31536000, immutable"
    assert gzip.decompress(response.getvalue()) == (settings.ASSETS_DIR / "static/chat/api.js").read_bytes()


@pytest.mark.parametrize(("folder", "kept"), [("/static/v-0123456789ab", "no-store"), ("/static", "max-age=0, public")])
def test_a_file_is_not_kept_under_another_version_or_none(client, folder, kept):
    response = client.get(f"{folder}/chat/api.js")
    assert (response["Cache-Control"], response.getvalue()[:5]) == (kept, b"const")


@pytest.mark.parametrize("name", ["chat/none.js", "../config/settings.py"])
def test_what_is_no_static_file_is_neither_found_nor_kept(client, db, name):
    response = client.get(f"/static/v-{version()}/{name}")
    assert response.status_code == 404 and "Cache-Control" not in response


def test_the_version_follows_the_contents(settings, tmp_path):
    settings.STATICFILES_DIRS, versions = [tmp_path], []
    for text in ("one", "two", "one"):
        (tmp_path / "main.js").write_text(text)
        versions.append(version.__wrapped__())
    assert versions[0] == versions[2] != versions[1]


@pytest.mark.parametrize("path", ["/widget.js", "/translations.js?language=de"])
def test_a_script_that_has_not_changed_is_not_sent_again(client, path):
    first = client.get(path, headers=GZIP)
    assert first["Content-Encoding"] == "gzip"
    assert client.get(path, headers=GZIP | {"If-None-Match": first["ETag"]}).status_code == 304


def test_the_launcher_is_sent_again_once_the_shops_colour_has_changed(client, settings):
    kept = {"If-None-Match": client.get("/widget.js")["ETag"]}
    settings.SUPPORT_SHOP_COLOR = "#ffcc00"
    assert "#ffcc00" in client.get("/widget.js", headers=kept).text


def test_the_compressed_chat_page_holds_no_csrf_token(client, db):
    response = client.get("/embed", headers=GZIP)
    assert response["Content-Encoding"] == "gzip" and not response.cookies
