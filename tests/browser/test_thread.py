"""The inbox's middle pane."""

from playwright.sync_api import expect

from tests.browser.conftest import say


def waiting(visit, site, username, words):
    customer = visit(site, username)
    say(customer, words)
    customer.get_by_role("button", name="Talk to a person").click()
    expect(customer.locator("#presence")).to_have_text("Waiting for a person")
    return customer


def open_in(staff, customer):
    conversation = customer.url.split("#")[1]
    staff.evaluate("id => document.dispatchEvent(new CustomEvent('desk:open', {detail: id}))", conversation)
    expect(staff.locator("#thread")).to_have_attribute("data-conversation", conversation)


def test_unsent_words_outlast_navigation_a_lost_answer_and_the_session(visit, basic_demo):
    lin, emma = waiting(visit, basic_demo, "demo-lin", "Where is A2024?"), waiting(visit, basic_demo, "demo-emma", "Hi")
    staff = visit(basic_demo, "demo-agent")
    staff.goto(f"{basic_demo.url}/admin/inbox/")
    box, problem = staff.locator("#composer-text"), staff.locator("#composer-problem")
    open_in(staff, lin)
    staff.get_by_role("tab", name="Private note").click()
    box.fill("Ask the carrier")
    staff.get_by_role("tab", name="Reply").click()
    box.press("/")
    staff.get_by_role("combobox", name="Search saved replies").fill("tracking")
    expect(staff.locator("#saved-list [role=option]")).to_have_count(1)
    staff.keyboard.press("Enter")
    text = box.input_value()
    assert text.startswith("The tracking number for order A2024 is YT")

    # The server takes the reply, but its answer is lost while another conversation is open.
    held = []
    staff.route("**/reply/", lambda route: held.append(route), times=1)
    with staff.expect_request("**/reply/"):
        box.press("Control+Enter")
    open_in(staff, emma)
    box.fill("For Emma")
    held[0].fetch()
    with staff.expect_event("requestfailed"):
        held[0].abort()
    expect(problem).to_be_empty()
    expect(box).to_have_value("For Emma")
    open_in(staff, lin)
    expect(problem).to_contain_text("Not connected")
    staff.reload()
    expect(problem).to_contain_text("Not connected")

    session = staff.context.cookies()
    staff.context.clear_cookies(name="sessionid")
    box.press("Control+Enter")
    expect(problem).to_contain_text("session has ended")
    staff.context.add_cookies(session)
    staff.reload()
    expect(box).to_have_value(text)
    staff.get_by_role("button", name="Send reply").click()
    expect(box).to_have_value("")
    expect(staff.locator("#entries .by-staff")).to_have_count(1)
    staff.get_by_role("tab", name="Private note").click()
    expect(box).to_have_value("Ask the carrier")


def test_an_idle_screen_reads_nothing_and_a_double_click_acts_once(visit, basic_demo):
    lin, staff, posts = waiting(visit, basic_demo, "demo-lin", "Hello"), visit(basic_demo, "demo-agent"), []
    address = f"{basic_demo.url}/admin/inbox/{lin.url.split('#')[1]}"
    staff.goto(address.replace("inbox", "support_bot/conversation") + "/change/")
    staff.get_by_role("button", name="Take over").click()
    expect(lin.locator("#presence")).to_have_text("Talking to a person")
    say(lin, "Are you there?")
    expect(staff.locator("#entries")).to_contain_text("Are you there?")
    assert staff.request.get(f"{address}/live/").json()["unread"]
    with staff.expect_response("**/live/?looking"):
        staff.mouse.move(600, 400)
    assert not staff.request.get(f"{address}/live/").json()["unread"]

    staff.get_by_role("button", name="Hand back").click()
    staff.get_by_role("button", name="Take over").hover()
    staff.on("request", lambda request: request.method == "POST" and posts.append(request))
    staff.mouse.down(click_count=2)
    staff.mouse.up(click_count=2)
    staff.locator("#thread summary", has_text="Add a tag").click()
    staff.get_by_label("Find or create a tag").fill("Lids")
    staff.keyboard.press("Enter")
    expect(staff.get_by_role("button", name="Remove the tag Lids")).to_be_visible()
    assert len(posts) == 1


def test_typing_a_tag_outlasts_a_redraw_of_the_header(visit, basic_demo):
    lin, staff = waiting(visit, basic_demo, "demo-lin", "Hello"), visit(basic_demo, "demo-agent")
    staff.goto(f"{basic_demo.url}/admin/inbox/?open={lin.url.split('#')[1]}")
    staff.locator("#thread summary", has_text="Add a tag").click()
    expect(staff.get_by_label("Find or create a tag")).to_be_focused()
    staff.keyboard.type("Lat")
    colleague = visit(basic_demo, "demo-admin")
    colleague.goto(staff.url)
    colleague.get_by_role("button", name="Take over").click()
    expect(staff.get_by_role("button", name="Take over from")).to_be_visible()
    staff.keyboard.type("e\n")
    expect(staff.get_by_role("button", name="Remove the tag Late")).to_be_visible()
    expect(staff.locator("#tag-name")).to_have_value("")


def test_a_saved_reply_takes_its_details_from_the_order_that_is_picked(visit, basic_demo):
    lin, staff = waiting(visit, basic_demo, "demo-lin", "About A2031"), visit(basic_demo, "demo-agent")
    staff.goto(f"{basic_demo.url}/admin/inbox/?open={lin.url.split('#')[1]}")
    staff.get_by_label("Your message").fill("Hello.")
    staff.get_by_role("button", name="Saved replies").click()
    staff.get_by_role("combobox", name="Search saved replies").fill("tracking")
    order = staff.locator("#saved-replies").get_by_label("Order")
    expect(order).to_have_value("A2031")
    order.select_option("A2024")
    expect(order).to_have_js_property("form", None)
    staff.locator("#saved-list").get_by_text("order A2024 is YT").click()
    assert staff.get_by_label("Your message").input_value().startswith("Hello.\n\nThe tracking number for order A2024")
