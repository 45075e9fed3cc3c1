import base64
import json
import uuid
from datetime import timedelta
from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image
from pillow_heif import register_heif_opener

from orders.models import Customer, Order, Return
from support_bot.chat import attachments
from support_bot.models import Attachment, Conversation, ModelMessage
from support_bot.personal_data.conversations import enforce_retention, export_conversations
from support_bot.tasks import tidy
from tests.helpers import Chat, Staff, work
from tests.standin import Step
from tests.support_bot.api.test_visitors import claim, visit

PDF = b"%PDF-1.7\n1 0 obj<<>>endobj\n%%EOF\n"


@pytest.fixture(autouse=True)
def stored(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    return lambda: [path for path in tmp_path.rglob("*") if path.is_file()]


def picture(kind="PNG", size=(60, 40), mode="RGB", colour="red", **options):
    register_heif_opener()
    content = BytesIO()
    Image.new(mode, size, colour).save(content, kind, **options)
    return content.getvalue()


def upload(chat, content=None, name="dent.png"):
    return chat.client.post(f"{chat.path}/attachments", {"file": SimpleUploadedFile(name, content or picture())})


def uploaded(chat, *arguments):
    return upload(chat, *arguments).json()["id"]


def send(chat, *ids, **fields):
    return chat.post("messages", {"client_id": str(uuid.uuid4()), "attachments": ids} | fields)


def fetch(chat, file, query=""):
    return chat.client.get(f"/api/v1/attachments/{file}{query}", headers={"Accept": "image/*"})


def blocks(request, kind):
    parts = [message["content"] for message in request["messages"] if isinstance(message["content"], list)]
    return [block for content in parts for block in content if block["type"] == kind]


@pytest.mark.parametrize(("kind", "saved"), [("JPEG", "jpeg"), ("PNG", "png"), ("WEBP", "webp"), ("HEIF", "jpeg")])
def test_a_photo_is_turned_upright_and_loses_its_metadata(chat, kind, saved):
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "taken-at-home"
    content = picture(kind, exif=exif.tobytes(), comment="taken-at-home", xmp=b"taken-at-home") + b"taken-at-home"
    response = fetch(chat, uploaded(chat, content, "lies.pdf"))
    served = response.getvalue()
    assert response["Content-Type"] == f"image/{saved}" and b"taken-at-home" not in served
    assert Image.open(BytesIO(served)).size == (40, 60)


@pytest.mark.parametrize(("mode", "colour", "seen"), [("I;16", 32768, 128), ("RGBA", (0, 0, 0, 0), 255), ("1", 0, 0)])
def test_the_small_copy_looks_like_the_photo(chat, mode, colour, seen):
    small = fetch(chat, uploaded(chat, picture(mode=mode, colour=colour)), "?small").getvalue()
    assert Image.open(BytesIO(small)).getpixel((5, 5)) == (seen,) * 3


@pytest.mark.parametrize(
    ("make", "status", "reason"),
    [
        (lambda: b"<svg><script>1</script></svg>", 400, "only JPEG"),
        (lambda: picture("GIF"), 400, "only JPEG"),
        (lambda: picture()[:60], 400, "cannot read"),
        (lambda: picture(size=(8000, 8000), mode="1")[:100], 400, "52 megapixels"),
        (lambda: PDF.ljust(10**7 + 1), 413, "10 MB"),
        (lambda: PDF.ljust(11 * 2**20), 413, "10 MB"),
    ],
)
def test_a_refused_file_leaves_nothing_behind(chat, stored, make, status, reason):
    response = upload(chat, make())
    assert response.status_code == status and reason in response.json()["detail"]
    assert not stored() and not Attachment.objects.exists()


def test_broken_metadata_does_not_spoil_a_photo(chat):
    assert upload(chat, picture("JPEG", exif=b"Exif\0\0garbage!!", icc_profile=b"junk")).status_code == 201


def test_uploads_have_a_rate(chat, monkeypatch):
    monkeypatch.setattr(attachments, "UPLOADS_PER_MINUTE", 1)
    assert [upload(chat).status_code for _ in range(2)] == [201, 429]


def test_a_pdf_is_only_a_download_and_its_name_only_text(chat):
    file = uploaded(chat, PDF, "<img src=x>\u202e发票.html")
    send(chat, file)
    assert chat.turns[0]["attachments"] == [
        {"id": file, "name": "<img src=x>发票.pdf", "content_type": "application/pdf", "size": len(PDF)}
    ]
    response = fetch(chat, file)
    assert response["Content-Disposition"].startswith("attachment; filename*=utf-8''%3Cimg")
    assert response.getvalue() == PDF
    assert "&lt;img src=x&gt;发票.pdf" in Staff("ann").screen(chat).text


def test_a_file_goes_with_one_message_of_its_own_conversation(chat):
    file, client_id = uploaded(chat), str(uuid.uuid4())
    assert fetch(Chat("omar"), file).status_code == 404
    assert [send(other, file).status_code for other in (Chat("omar"), Chat("lin"))] == [400, 400]
    assert [send(chat, file, client_id=client_id).json() for _ in range(2)] == [{"seq": 1}] * 2
    assert "already been sent" in send(chat, file).json()["detail"]
    assert "at most 5" in send(chat, *(uploaded(chat) for _ in range(6))).json()["detail"]
    assert "UUID" in send(chat, "nonsense").json()["detail"]
    assert send(chat).status_code == 400 and len(chat.turns) == 1


def test_the_model_is_sent_the_same_small_image_each_time_and_survives_its_loss(chat, model):
    send(chat, uploaded(chat, picture(size=(2048, 1024))))
    work()
    chat.say("Well?")
    (first,), (second,) = (blocks(request, "image") for request in model.requests)
    data = first["source"]["data"]
    assert first == second and Image.open(BytesIO(base64.b64decode(data))).size == (1024, 512)
    assert not any(data[:40] in row.content for row in ModelMessage.objects.all())

    default_storage.delete(Attachment.objects.get().small_copy)
    assert chat.say("And now?") == "Noted."
    assert "dent.png" in model.last_read
    model.flaws.clear()  # The changed history was refused once, as its thinking was signed against the image.


def test_a_chat_completions_server_is_sent_an_image_part(chat, model, settings):
    settings.SUPPORT_PROVIDER, settings.SUPPORT_MODEL = "openai", "local"
    send(chat, uploaded(chat), text="Look")
    work()
    assert blocks(model.requests[0], "image_url")[0]["image_url"]["url"].startswith("data:image/jpeg;base64,/9j/")


@pytest.mark.parametrize("refusals", [0, 2])
def test_a_text_only_model_is_told_of_the_photo(chat, model, settings, refusals):
    settings.SUPPORT_MODEL_VISION = bool(refusals)
    model.will(*[Step(fault=400)] * refusals)
    send(chat, uploaded(chat))
    work()
    assert chat.said() == ["Noted."] and not blocks(model.requests[-1], "image")
    assert (
        '"kind": "photo", "name": "dent.png", "you_can_see_it": false' in blocks(model.requests[-1], "text")[-1]["text"]
    )


@pytest.mark.parametrize(("text", "also"), [("", "a person."), ("see this", "a person."), ("My orders", "see more.")])
def test_basic_mode_says_that_it_cannot_look(chat, text, also):
    send(chat, uploaded(chat), text=text)
    work()
    assert "can't look at photos" in chat.said()[-1] and chat.said()[-1].endswith(also)


@pytest.mark.usefixtures("shop")
def test_basic_mode_says_so_once_across_a_sign_in():
    chat = visit()
    send(chat, uploaded(chat), text="Where is order A2024?")
    work()
    claim(chat)
    work()
    assert ["can't look at photos" in answer for answer in chat.said()] == [False, True]


@pytest.mark.usefixtures("shop")
@pytest.mark.parametrize(("refusals", "seen"), [(0, 3), (1, 0)])
def test_a_model_that_takes_photos_still_sees_the_latest_after_a_sign_in(model, refusals, seen):
    chat = visit()
    send(chat, *(uploaded(chat) for _ in range(4)))
    work()
    claim(chat)
    model.will(*[Step(fault=400)] * refusals)
    assert chat.say("Can I return it?") == "Noted."
    assert len(blocks(model.requests[-1], "image")) == seen


def test_staff_send_files_and_see_the_customers_on_a_return(chat):
    ann, outsider, photo = Staff("ann"), Staff("bob", "None"), uploaded(chat)
    send(chat, photo)
    files = f"{Staff.INBOX}{chat.id}/files/"
    assert outsider.client.get(files + photo).status_code == 403
    label = ann.client.post(files, {"file": SimpleUploadedFile("label.pdf", PDF)}).json()["id"]
    assert ann.act(chat, "note", text="Hm", attachments=[label]).status_code == 400
    assert ann.act(chat, "reply", attachments=[label]).status_code == 200
    assert chat.turns[-1]["attachments"][0]["id"] == label and fetch(chat, label).getvalue() == PDF

    entry = Return.objects.create(order=Order.objects.first(), kind="return", items=[], conversation_id=chat.id)
    page = ann.client.get(f"/admin/orders/return/{entry.pk}/change/").text
    assert files + photo in page and label not in page


def test_files_are_exported_pruned_and_erased(chat, stored, settings):
    send(chat, uploaded(chat, PDF), uploaded(chat))
    uploaded(chat, PDF)
    Attachment.objects.update(created_at=timezone.now() - timedelta(2))
    uploaded(chat, PDF)
    tidy()
    assert Attachment.objects.count() == 3 and len(stored()) == 4
    assert base64.b64encode(PDF).decode() in json.dumps(
        list(export_conversations(Customer.objects.get(pk="lin"))), default=str
    )
    settings.SUPPORT_RETENTION_DAYS = 1
    Conversation.objects.update(updated_at=timezone.now() - timedelta(2))
    enforce_retention()
    assert not stored()
