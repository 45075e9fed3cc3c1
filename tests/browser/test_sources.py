from playwright.sync_api import expect

from tests.documents import pdf


def choose(page, **files):
    chosen = [{"name": name, "mimeType": "application/octet-stream", "buffer": data} for name, data in files.items()]
    page.locator("input[type=file]").set_input_files(chosen)


def test_an_owner_imports_a_spreadsheet_and_adds_help_files(basic_demo, visit):
    page = visit(basic_demo, "demo-owner")
    page.goto(f"{basic_demo.url}/admin/setup/orders/")
    sheet = b"order_number,email,status,currency,total,placed_at,item\nS1,a@example.com,paid,EUR,5,03/04/2026,Mug\n"
    choose(page, **{"orders.csv": sheet})
    page.get_by_role("button", name="Show a preview").click()
    page.get_by_role("combobox", name="Order of day and month").select_option("dmy")
    page.get_by_role("button", name="Read it again").click()
    expect(page.locator(".preview")).to_contain_text("April 3, 2026")
    page.get_by_role("button", name="Import these orders").click()
    expect(page.locator("#import")).to_contain_text("The orders are imported.")

    page.goto(f"{basic_demo.url}/admin/setup/help/")
    choose(page, **{"Gift wrap.pdf": pdf("We wrap gifts for free."), "scan.pdf": pdf("")})
    page.get_by_role("button", name="Add these files").click()
    expect(page.locator("#import")).to_contain_text("scan.pdf: The PDF has no text")
    page.get_by_role("link", name="Gift wrap").click()
    expect(page.get_by_text("We wrap gifts for free.")).to_be_visible()
