"""Odd input gets a clear answer, by whichever way it comes."""

import io
import json
import random
import time
import uuid
import zipfile

import jwt
import openpyxl
import pytest
from django.contrib.auth.models import User
from django.test import RequestFactory
from gunicorn.http.body import Body, ChunkedReader
from gunicorn.http.unreader import IterUnreader

from config.wsgi import application
from orders.common.errors import Refused
from orders.files.sheets.sheet import read_sheets
from orders.files.sheets.values import Spelling
from orders.models import Customer, ShippingRate
from tests.helpers import Staff, token

SYNC = "/api/v1/shop/sync"
NOT_AMOUNTS = ["NaN", "sNaN", "Infinity", "-Infinity", "1e999999999", "1e-999999999"]


@pytest.fixture
def staff(shop, client):
    client.force_login(User.objects.create_superuser("root"))
    return client


@pytest.fixture
def sync(shop, client, settings):
    settings.SUPPORT_SHOP_API_KEY = "key"
    return lambda body, kind="application/json": client.post(SYNC, body, kind, headers={"Authorization": "Bearer key"})


def chunks(*parts):
    return [b"%x\r\n%b\r\n" % (len(part), part) for part in (*parts, b"")]


def post_chunked(path, wire, bearer):
    environ = RequestFactory().post(path, headers={"Authorization": f"Bearer {bearer}"}).environ
    del environ["CONTENT_LENGTH"]
    environ |= {"CONTENT_TYPE": "application/json", "HTTP_TRANSFER_ENCODING": "chunked"}
    environ["wsgi.input"] = Body(ChunkedReader(None, IterUnreader(wire)))
    response = application(environ, lambda status, headers: None)
    return response.status_code, json.loads(response.content)


def test_a_chunked_body_is_read_within_its_routes_limit(chat, sync):
    body = json.dumps({"text": "Hello", "client_id": str(uuid.uuid4())}).encode()
    path, padding = f"{chat.path}/messages", b" " * 100_000
    assert post_chunked(path, chunks(body[:9], body[9:]), token("lin")) == (202, {"seq": 1})
    assert post_chunked(path, chunks(body, padding), token("lin"))[0] == 413
    assert post_chunked(SYNC, chunks(padding, b'{"customers": [{"id": "new"}]}'), "key")[0] == 200
    assert Customer.objects.filter(pk="new").exists()


def test_a_huge_chunked_body_is_refused_before_its_end():
    wire = iter(chunks(*[b" " * 2**20] * 15))
    assert post_chunked(SYNC, wire, "key") == (413, {"detail": "The request is larger than 10240 KB."})
    assert next(wire)


@pytest.mark.parametrize("wire", [[b"zz\r\n"], [b"9\r\n{}"], [b"2\r\n{}xx"]])
def test_broken_chunks_are_refused(wire):
    assert post_chunked(SYNC, wire, "key") == (400, {"detail": "The request's body is cut short or wrongly chunked."})


@pytest.mark.parametrize("odd", ["\x00", "\ud800"], ids=ascii)
def test_unstorable_text_is_refused_anywhere_in_json(chat, sync, odd):
    for response in (
        chat.post("ratings", {"seq": 1, "rating": odd}),
        chat.propose("cancel_order", **{odd: 1}),
        chat.propose("request_return", order_number="A2024", skus=[[odd]]),
    ):
        assert (response.status_code, "cannot be stored" in response.text) == (400, True)
    for customer in ({"id": odd}, {"id": "a", odd: 1}, {"id": "a", "address": {"line1": odd}}):
        assert sync({"customers": [customer]}).status_code == 400


def test_unstorable_text_is_refused_in_a_path_query_form_or_cookie(staff):
    orders = "/admin/orders/order/"
    for response in (
        staff.get("/help/a%00"),
        staff.get(f"{orders}?q=a%00&q=b"),
        staff.get("/api/v1/openapi.json?lang=%00"),
        staff.get(f"{orders}?q=%2B2AA-", CONTENT_TYPE="text/plain; charset=utf-7"),
        staff.post("/admin/orders/product/", {"action": "delete_selected", "_selected_action": "\x00"}),
        staff.get(f"/api/v1/conversations/{uuid.uuid4()}/turns?after=0", HTTP_COOKIE=r'sessionid="\000abcdefgh"'),
    ):
        assert (response.status_code, "cannot be stored" in response.text) == (400, True)
    assert staff.get(orders, {"q": "100%00 𠮷"}).status_code == 200


@pytest.mark.parametrize("charset", ["hex", "idna", "undefined"])
def test_a_charset_that_is_not_one_is_ignored(db, charset):
    request = {"QUERY_STRING": "page=1", "CONTENT_TYPE": f"application/json; charset={charset}"}
    environ = RequestFactory().get("/api/v1/conversations").environ | request
    assert application(environ, lambda status, headers: None).status_code == 401


def test_an_odd_method_or_id_gets_an_error_in_json(chat):
    assert chat.client.options(f"{chat.path}/messages").status_code == 405
    assert "not a UUID" in chat.client.post("/api/v1/actions/undefined/confirm").json()["detail"]


def test_a_sync_is_not_read_as_a_form(sync):
    assert sync(" " * 3 * 2**20 + "{}", "application/x-www-form-urlencoded").status_code == 200


@pytest.mark.parametrize("route", ["/api/v1/conversations", "{path}/turns?after=0"])
def test_a_token_may_live_long_but_its_times_must_be_seconds(chat, client, settings, route):
    def get(**claims):
        payload = json.dumps({"sub": "lin", "exp": time.time() + 600} | claims).encode()
        bearer = jwt.api_jws.encode(payload, settings.SUPPORT_IDENTITY_SECRET)
        return client.get(route.format(path=chat.path), headers={"Authorization": f"Bearer {bearer}"})

    assert get(exp=9_999_999_999).status_code == 200
    assert "not milliseconds" in get(exp=int(time.time() * 1000)).json()["reason"]
    for claim in ("exp", "nbf", "iat"):
        for value in (float("inf"), float("nan"), 10**400, [1], "soon"):
            response = get(**{claim: value})
            assert (response.status_code, claim in response.text) == (401, True)


@pytest.mark.parametrize("amount", NOT_AMOUNTS)
def test_an_amount_must_be_a_finite_number(sync, staff, amount):
    rate = {"id": "odd", "zone": "Odd", "fee": amount, "currency": "USD"}
    body = json.dumps({"shipping_rates": [rate]})
    for response in (sync(body), sync(body.replace(f'"{amount}"', amount))):
        assert (response.status_code, "fee" in response.text) == (400, True)
    assert "fee" in staff.post("/admin/orders/shippingrate/add/", rate).context["adminform"].errors
    assert not ShippingRate.objects.filter(pk="odd").exists()
    with pytest.raises(ValueError, match="must be a number"):
        Spelling().amount(amount)


@pytest.mark.parametrize("number", ["NaN", '"NaN"', "1e999", "9" * 5000], ids=lambda number: number[:9])
def test_a_tools_argument_must_be_a_finite_number(shop, number):
    body = f'{{"tool": "late_parcels", "input": {{"days": {number}}}}}'
    response = Staff("sue", "Supervisor").ask().post("reports", body)
    assert (response.status_code, "days" in response.text or "JSON" in response.text) == (400, True)


def workbook():
    book, content = openpyxl.Workbook(), io.BytesIO()
    for number, sheet in enumerate([book.active, book.create_sheet()]):
        sheet.append(["Order number", "Total"])
        sheet.append([f"A{number}", 5])
    book.save(content)
    return content.getvalue()


def flipped(content, chance):
    changed = bytearray(content)
    changed[chance.randrange(len(content))] ^= 1 << chance.randrange(8)
    return bytes(changed)


def test_a_damaged_workbook_is_refused_or_read_whole(tmp_path):
    path, content, chance = tmp_path / "orders.xlsx", workbook(), random.Random(1)
    for size in range(4, len(content), 200):
        path.write_bytes(content[:size])
        with pytest.raises(Refused, match="is damaged"):
            read_sheets(path, day_first=None)
    for _ in range(150):
        path.write_bytes(flipped(content, chance))
        try:
            assert [list(sheet.packed) for sheet in read_sheets(path, day_first=None)] == [["A0"], ["A1"]]
        except Refused:
            continue


@pytest.mark.parametrize(("old", "new"), [(b"<v>5<", b"<v>NaN<"), (b'r="A2"', b'r="2A"'), (b"sheet2.xml", b"gone.xml")])
def test_a_sound_archive_of_wrong_xml_is_refused(tmp_path, old, new):
    with zipfile.ZipFile(io.BytesIO(workbook())) as sound, zipfile.ZipFile(tmp_path / "orders.xlsx", "w") as damaged:
        for name in sound.namelist():
            damaged.writestr(name, sound.read(name).replace(old, new))
    with pytest.raises(Refused, match="is damaged"):
        read_sheets(tmp_path / "orders.xlsx", day_first=None)


def test_the_openapi_document_lists_errors_and_the_shops_key(client):
    paths = client.get("/api/v1/openapi.json").json()["paths"]
    assert all({"400", "401"} < route["responses"].keys() for path in paths.values() for route in path.values())
    assert paths[SYNC]["post"]["security"] == [{"shopKey": []}]
