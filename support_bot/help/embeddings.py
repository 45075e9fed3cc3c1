"""Search by meaning. Its libraries are an optional extra, so they are imported only where they are used."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import Count, Sum

from orders.common.database import release_connection
from support_bot.models import Passage

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

Encoder = Callable[[str], "NDArray[float32]"]

logger = logging.getLogger(__name__)
# The model runs on this one thread, so it takes at most one core however many customers ask at once.
MODEL_THREAD = ThreadPoolExecutor(1, "embedding-model")
MAX_SECONDS_FOR_A_QUERY = 2
MAX_QUERY_LENGTH = 1000
PASSAGES_AT_A_TIME = 100


def load_encoder(name: str) -> Encoder:
    import torch
    from sentence_transformers import SentenceTransformer

    torch.set_num_threads(1)
    model = SentenceTransformer(name, device="cpu")
    return lambda text: model.encode(text, normalize_embeddings=True, show_progress_bar=False).astype("float32")


@cache
def loading(name: str) -> Future[Encoder]:
    """Starts to load the model, once in each process. That takes seconds, or minutes with the download."""

    def load() -> Encoder:
        try:
            return load_encoder(name)
        except Exception:
            logger.exception("The embedding model did not load. Help search goes by words alone until a restart.")
            raise

    return MODEL_THREAD.submit(load)


def has_encoder() -> bool:
    """Whether a model is set and has loaded. The first call starts the loading."""
    if not settings.SUPPORT_EMBEDDING_MODEL:
        return False
    encoder = loading(settings.SUPPORT_EMBEDDING_MODEL)
    return encoder.done() and not encoder.exception()


def encode(text: str, *, timeout: float | None = None) -> "NDArray[float32]":
    release_connection()
    job = MODEL_THREAD.submit(loading(settings.SUPPORT_EMBEDDING_MODEL).result(), text)
    try:
        return job.result(timeout)
    finally:
        job.cancel()


def embed_passages() -> None:
    """Gives a vector to each passage that has none from this model. Call it outside any transaction."""
    name = settings.SUPPORT_EMBEDDING_MODEL
    if not name:
        return
    waiting = Passage.objects.exclude(vector_model=name).values_list("pk", "article__title", "heading", "text")
    while waiting.exists():
        for pk, *parts in waiting[:PASSAGES_AT_A_TIME]:
            vector = encode("\n".join(filter(None, parts)))
            # An edit replaces an article's passages, so a vector of the old text finds no row to land on.
            Passage.objects.filter(pk=pk).update(vector=vector.tobytes(), vector_model=name)


@lru_cache(maxsize=1)
def stored_vectors(name: str, **version: int) -> tuple[tuple[int, ...], "NDArray[float32]"]:
    """`version` only keys the cache."""
    import numpy

    rows = dict(Passage.objects.filter(vector_model=name).values_list("pk", "vector"))
    return tuple(rows), numpy.array([numpy.frombuffer(vector or b"", "float32") for vector in rows.values()])


def nearest(query: str, *, limit: int) -> list[int]:
    """The ids of the passages that are close in meaning, best first. There are none while the model is not ready."""
    name = settings.SUPPORT_EMBEDDING_MODEL
    if not query.strip() or not has_encoder():
        return []
    version = Passage.objects.filter(vector_model=name).aggregate(count=Count("pk"), total=Sum("pk"))
    ids, vectors = stored_vectors(name, **version)
    if not ids:
        return []
    try:
        similarity = vectors @ encode(query[:MAX_QUERY_LENGTH], timeout=MAX_SECONDS_FOR_A_QUERY)
    except Exception:
        logger.exception("A search went by words alone, as the embedding model was busy or failed.")
        return []
    return [ids[n] for n in (-similarity).argsort()[:limit] if similarity[n] >= settings.SUPPORT_EMBEDDING_FLOOR]
