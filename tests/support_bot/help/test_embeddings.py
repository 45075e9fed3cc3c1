import io
import sys
import threading
from contextlib import suppress

import numpy
import pytest
from django.core.management import CommandError, call_command
from django.core.management.base import SystemCheckError
from django.db import connection

from support_bot.help import embeddings
from support_bot.help.index import save_article, search
from support_bot.models import Article, Gap, Passage

MEANINGS = [("voucher", "gift", "礼品卡"), ("warranty", "broken"), ("football",)]


def encode_by_topic(text):
    vector = numpy.array([any(word in text.lower() for word in words) for words in MEANINGS] + [0.1], "float32")
    return vector / numpy.linalg.norm(vector)


@pytest.fixture(autouse=True)
def encoder(settings, monkeypatch):
    settings.SUPPORT_EMBEDDING_MODEL = "topics"
    monkeypatch.setattr(embeddings, "load_encoder", lambda name: encode_by_topic)
    embeddings.loading.cache_clear()
    embeddings.stored_vectors.cache_clear()


@pytest.fixture
def load(shop, tmp_path):
    (tmp_path / "cards.md").write_text("# Gift cards\n\nThey last three years.")
    (tmp_path / "warranty.md").write_text("# Warranty\n\nLamps are covered for two years.")

    def run():
        output = io.StringIO()
        call_command("import_articles", tmp_path, stdout=output, stderr=output)
        return output.getvalue()

    return run


def titles(query):
    return [passage.article.title for passage in search(query)]


def doctor():
    output = io.StringIO()
    with suppress(CommandError):
        call_command("doctor", stdout=output)
    return output.getvalue()


def test_a_question_that_shares_no_word_finds_its_article(load, client):
    load()
    assert titles("礼品卡") == ["Gift cards"]
    page = client.get("/help", {"q": "voucher"}).text
    assert "three years" in page
    assert "two years" not in page
    assert "✓ topics" in doctor()


def test_a_question_far_from_every_article_is_still_unanswered(load, chat, model):
    load()
    model.will_call("search_help", query="football")
    chat.say("Who won?")
    assert Gap.objects.get().query == "football"


def test_what_both_searches_find_comes_first(load):
    load()
    assert titles("last two years") == ["Gift cards", "Warranty"]
    assert titles("last two years broken") == ["Warranty", "Gift cards"]


def test_an_edit_and_a_deletion_reach_the_cached_vectors(load):
    load()
    assert titles("voucher") == ["Gift cards"]
    article = Article.objects.get(slug="cards")
    article.title = "Football"
    save_article(article)
    embeddings.embed_passages()
    assert titles("voucher") == []
    save_article(Article(slug="new", title="Gifts", body="We wrap them."))
    embeddings.embed_passages()
    assert titles("voucher") == ["Gifts"]
    Article.objects.get(slug="new").delete()
    assert titles("voucher") == []


def test_another_models_vectors_are_ignored_until_replaced(load, settings):
    load()
    settings.SUPPORT_EMBEDDING_MODEL = "newer"
    embeddings.loading("newer").result()
    assert titles("voucher") == []
    embeddings.embed_passages()
    assert titles("voucher") == ["Gift cards"]


@pytest.mark.django_db(transaction=True)
def test_an_import_holds_no_connection_while_the_model_works(load, monkeypatch):
    database, held = connection.cursor().db, []

    def encode(text):
        held.append(database.connection)
        return encode_by_topic(text)

    monkeypatch.setattr(embeddings, "load_encoder", lambda name: encode)
    load()
    assert held == [None, None]


def test_a_model_that_cannot_load_leaves_search_by_words(load, monkeypatch):
    def fail(name):
        raise OSError("no such folder")

    monkeypatch.setattr(embeddings, "load_encoder", fail)
    assert "no such folder" in load()
    assert titles("lamps") == ["Warranty"]
    assert "✗ topics: no such folder\n  Help search goes by words alone." in doctor()


def test_a_search_waits_neither_for_a_busy_model_nor_for_a_loading_one(load, monkeypatch):
    load()
    monkeypatch.setattr(embeddings, "MAX_SECONDS_FOR_A_QUERY", 0)
    free = threading.Event()
    embeddings.MODEL_THREAD.submit(free.wait, 5)
    assert (titles("lamps"), titles("voucher")) == (["Warranty"], [])
    embeddings.loading.cache_clear()
    assert titles("lamps") == ["Warranty"]
    assert not embeddings.loading("topics").done()
    free.set()


def test_it_is_off_without_the_setting(load, settings):
    settings.SUPPORT_EMBEDDING_MODEL = ""
    load()
    assert titles("voucher") == []
    assert not Passage.objects.filter(vector__isnull=False).exists()


def test_the_setting_without_the_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(SystemCheckError, match=r"SUPPORT_EMBEDDING_MODEL.*\[embeddings\]"):
        call_command("check")
