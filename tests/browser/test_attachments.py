from playwright.sync_api import expect

from tests.browser.conftest import Demo, say
from tests.recorder import Recorder
from tests.support_bot.chat.test_attachments import PDF, blocks, picture

HAND_OVER = """(node, [kind, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], `${kind}.png`, { type: "image/png" }));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  node.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
}"""


def pick(page, name, content):
    page.locator("#file-picker").set_input_files({"name": name, "mimeType": "image/png", "buffer": content})


def expect_pictures(locator, count):
    expect(locator).to_have_count(count)
    for image in locator.all():
        expect(image).to_have_js_property("naturalWidth", 60)


def test_a_customer_picks_pastes_drops_removes_and_sends(visit, demo, model):
    page = visit(demo)
    pick(page, "fake.png", b"<svg/>")
    expect(page.locator("#problem")).to_contain_text("fake.png was not added. We take only JPEG")
    pick(page, "phone.heic", picture("HEIF"))
    for kind in ("paste", "drop"):
        page.locator("#composer textarea").evaluate(HAND_OVER, [kind, list(picture())])
    expect_pictures(page.locator("#tray img"), 3)
    page.get_by_role("button", name="Remove drop.png").click()

    held = []
    page.route("**/attachments", lambda route: held.append(route))
    with page.expect_request("**/attachments"):
        pick(page, "receipt.pdf", PDF)
    say(page, "")
    expect(page.locator("#tray li").last.get_by_role("progressbar")).to_be_visible()
    held[0].continue_()
    expect(page.locator("#log .assistant .bubble")).to_have_text("Noted.")
    expect(page.locator("#tray li")).to_have_count(0)
    assert len(blocks(model.requests[-1], "image")) == 2

    page.reload()
    expect_pictures(page.locator("#log .photo img"), 2)
    expect(page.locator("#log .file")).to_contain_text("receipt.pdf")
    page.get_by_role("button", name="phone.jpg").click()
    expect_pictures(page.get_by_role("dialog").locator("img"), 1)


def test_a_visitor_in_the_widget_and_staff_exchange_files(visit):
    with Recorder("") as storefront:
        origin = storefront.url.replace("127.0.0.1", "localhost")
        with Demo(SUPPORT_WIDGET_ORIGINS=origin) as demo:
            storefront.replies[0] = f'<html lang="en"><script src="{demo.url}/widget.js"></script>'
            staff, page = visit(demo, "demo-agent"), visit(demo, None)
            page.goto(origin)
            page.get_by_role("button", name="Chat with Juniper Home").click()
            widget = page.frame_locator("iframe")
            expect(widget.locator("#welcome")).to_be_visible()
            pick(widget, "dent.png", picture())
            say(widget, "")
            expect(widget.get_by_role("log")).to_contain_text("I can't look at photos")
            widget.get_by_role("button", name="Talk to a person").click()

            staff.get_by_role("link", name="dent.png").click()
            expect_pictures(staff.locator("#entries img"), 1)
            pick(staff, "label.pdf", PDF)
            staff.get_by_label("Your message").evaluate(HAND_OVER, ["paste", list(picture())])
            staff.get_by_role("button", name="Send reply").click()
            expect(staff.locator("#tray li")).to_have_count(0)
            expect_pictures(widget.locator("#log .photo img"), 2)
            with page.expect_download() as download:
                widget.get_by_role("button", name="label.pdf").click()
            assert download.value.path().read_bytes() == PDF
