import json

from playwright.sync_api import expect

from tests.samples import order


def test_a_long_order_is_edited_on_a_later_page(basic_demo, visit, tmp_path):
    lines = [{"name": f"Part {n}", "quantity": 1, "unit_price": "2", "options": {"size": "M"}} for n in range(140)]
    file = tmp_path / "shop.json"
    file.write_text(json.dumps({"orders": [order("LONG", customer="demo-lin", lines=lines, payments=[])]}))
    basic_demo.manage("import_orders", str(file))
    page = visit(basic_demo, "demo-admin")
    page.goto(f"{basic_demo.url}/admin/orders/order/?q=LONG")
    page.get_by_role("link", name="LONG", exact=True).click()
    page.locator(".inline-pages").get_by_role("link", name="4").click()
    expect(page.locator("#id_lines-19-name")).to_have_value("Part 139")
    page.fill("#id_lines-19-quantity", "3")
    page.click("[name=_continue]")
    expect(page.locator("#history-group")).to_contain_text("Part 139 · Quantity: 1 → 3")
