"""An import's life: its files, its turn in a worker, and its progress."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from pydantic import JsonValue
from redis import RedisError

from orders.common.cache import shared_cache
from orders.common.database import release_connection
from orders.common.errors import Refused
from orders.common.text import storable
from support_bot.lib.broker import enqueue
from support_bot.models import SourceImport
from support_bot.ops.following import catch_up

Status = SourceImport.Status
KEPT_FOR = timedelta(days=1)
MAX_MEGABYTES = 100
MAX_NAME_BYTES = 200


@dataclass
class Outcome:
    status: str
    summary: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # What only one kind of import has to show.
    details: dict[str, JsonValue] = field(default_factory=dict)


def latest_import(kind: str) -> SourceImport | None:
    return SourceImport.objects.filter(kind=kind).last()


def start_import(kind: str, uploads: Sequence[UploadedFile] = (), **options: JsonValue) -> None:
    """It takes the place of the last of its kind."""
    last = latest_import(kind)
    if last and last.is_under_way:
        raise Refused(_("An import is still running. Wait for it to finish."))
    if sum(upload.size or 0 for upload in uploads) > MAX_MEGABYTES * 2**20:
        raise Refused(_("The files can be at most %(size)d MB together.") % {"size": MAX_MEGABYTES})
    if last:
        last.discard()
    job = SourceImport.objects.create(kind=kind, files=[name_of(upload) for upload in uploads], options=options)
    release_connection()
    try:
        for place, upload in enumerate(uploads):
            default_storage.save(job.stored_name(place), upload)
        send_to_worker(job)
    except Exception:
        job.discard()
        raise


def name_of(upload: UploadedFile) -> str:
    """Short enough for any disk."""
    path = Path(storable(upload.name or "file"))
    return (path.stem.encode()[:MAX_NAME_BYTES].decode(errors="ignore") or "file") + path.suffix[:10]


def send_to_worker(job: SourceImport) -> None:
    if not enqueue("run_source_import", str(job.pk), get_language()):
        raise Refused(_("The import could not start. Ask whoever runs this server to check its services."))


def resume(job: SourceImport, **changes: object) -> None:
    """From the status that `job` was read in, so a second press of the button does nothing."""
    same = SourceImport.objects.filter(pk=job.pk)
    if same.filter(status=job.status).update(status=Status.WAITING, asked_at=timezone.now(), **changes):
        note_progress(job, 0, 0)
        try:
            send_to_worker(job)
        except Refused:
            same.update(status=job.status, is_confirmed=False)
            raise


def run_import(pk: UUID, readers: dict[str, Callable[[SourceImport], Outcome]]) -> None:
    same = SourceImport.objects.filter(pk=pk)
    job = same.first()
    if not (job and same.filter(status=Status.WAITING).update(status=Status.RUNNING)):
        return
    catch_up()  # The shop's time zone may have been saved a moment ago.
    outcome = Outcome(Status.FAILED, problems=[_("The import broke off. Try again.")])
    try:
        outcome = readers[job.kind](job)
    finally:
        outcome.problems = [storable(problem) for problem in outcome.problems]
        same.update(status=outcome.status, outcome=asdict(outcome))
        if outcome.status in (Status.DONE, Status.FAILED):
            job.delete_files()


@contextmanager
def local_copies(job: SourceImport) -> Iterator[list[Path]]:
    """Under the names that they were uploaded with, which messages quote."""
    release_connection()
    with TemporaryDirectory() as folder:
        paths = [Path(folder, str(place), name) for place, name in enumerate(job.files)]
        for place, path in enumerate(paths):
            path.parent.mkdir()
            with default_storage.open(job.stored_name(place)) as stored, path.open("wb") as copy:
                shutil.copyfileobj(stored, copy)
        yield paths


def note_progress(job: SourceImport, done: int, total: int) -> None:
    """In the cache, as orders are stored in one transaction, whose rows no page can see."""
    with suppress(RedisError):
        shared_cache().set(f"import:{job.pk}", (done, total), KEPT_FOR.total_seconds())


def progress_of(job: SourceImport | None) -> dict[str, int]:
    done, total = 0, 0
    if job and job.is_under_way:
        with suppress(RedisError):
            done, total = shared_cache().get(f"import:{job.pk}", (0, 0))
    return {"done": min(done, total), "total": total}


def forget_old_imports() -> None:
    for job in SourceImport.objects.filter(asked_at__lt=timezone.now() - KEPT_FOR):
        job.discard()
