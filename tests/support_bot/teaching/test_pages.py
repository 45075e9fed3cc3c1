from dataclasses import replace

import pytest

from support_bot.models import TeachingVersion
from support_bot.teaching.content import UNTAUGHT, Teaching, digest_of
from support_bot.teaching.editing import add_procedure, remove_procedure, save_guidance
from support_bot.teaching.versions import draft, published
from tests.support_bot.teaching.conftest import GLAZE, teach

TEACH = "/admin/teach/"


def submit(staff, path, page=None, **fields):
    """As the browser would, from `page` or from the page as it is now."""
    page = page or staff.client.get(TEACH + path)
    return staff.client.post(TEACH + path, {"seen": page.context["form"]["seen"].value() or ""} | fields, follow=True)


@pytest.mark.parametrize("path", ["", "procedures/", "procedures/new/", "suggestions/", "versions/", "versions/1/"])
def test_only_an_owner_teaches(owner, boss, path):
    teach()
    assert owner.client.get(TEACH + path).status_code == 200
    assert boss.client.get(TEACH + path).status_code == boss.client.post(TEACH + path).status_code == 403


def test_edits_are_a_draft_until_published_with_who_did_it(owner):
    submit(owner, "", guidance="Be <b>Robin</b>.\r\nBe brief.")
    submit(owner, "procedures/new/", name="Glaze", when=GLAZE.when, steps=GLAZE.steps)
    assert published() == UNTAUGHT
    assert "<ins>Be &lt;b&gt;Robin&lt;/b&gt;.</ins>" in owner.client.get(TEACH + "versions/").text
    submit(owner, "versions/", note="First")
    assert published() == Teaching(1, "Be <b>Robin</b>.\nBe brief.", (GLAZE,))
    assert TeachingVersion.objects.values_list("published_by", "note").get() == ("olga", "First")
    assert "same as the published" in submit(owner, "versions/").text


def test_a_clash_over_guidance_shows_both_texts_and_a_second_save_wins(owner):
    opened = owner.client.get(TEACH)
    save_guidance("Theirs.", seen=digest_of(""))
    clash = submit(owner, "", opened, guidance="Mine.")
    assert draft().guidance == "Theirs."
    assert all(words in clash.text for words in ("Someone else", "Theirs.", "Mine."))
    submit(owner, "", clash, guidance="Mine.")
    assert draft().guidance == "Mine."


def test_a_clash_over_a_procedure_loses_neither_text(owner):
    add_procedure(GLAZE)
    path, mine = "procedures/glaze/edit/", {"name": "glaze", "when": "Dull", "steps": "Mine."}
    opened = owner.client.get(TEACH + path)
    submit(owner, path, **mine | {"steps": "Theirs."})
    clash = submit(owner, path, opened, **mine)
    assert all(words in clash.text for words in ("Someone else", "Theirs.", "Mine."))
    remove_procedure("glaze", seen=draft().procedures[0].digest)
    clash = submit(owner, path, clash, **mine)
    assert not draft().procedures
    submit(owner, path, clash, **mine)
    assert draft().procedures[0].steps == "Mine."


def test_renaming_onto_another_procedure_changes_neither(owner):
    teach("", GLAZE, replace(GLAZE, name="other"))
    assert "already" in submit(owner, "procedures/glaze/edit/", name="Other", when="x", steps="y").text
    assert draft().digest == published().digest


@pytest.mark.parametrize("path", ["versions/", "versions/discard/"])
def test_what_the_owner_has_not_seen_is_neither_published_nor_discarded(owner, path):
    save_guidance("Mine.", seen=digest_of(""))
    opened = owner.client.get(TEACH + "versions/")
    add_procedure(GLAZE)
    assert "Someone else" in submit(owner, path, opened).text
    assert (published(), draft().procedures) == (UNTAUGHT, (GLAZE,))
    submit(owner, path, owner.client.get(TEACH + "versions/"))
    assert draft().digest == published().digest


def test_restoring_publishes_a_new_version_and_keeps_the_drafts_edits(owner):
    teach("First.")
    teach("Second.")
    add_procedure(GLAZE)
    assert "<del>Second.</del><ins>First.</ins>" in owner.client.get(TEACH + "versions/1/").text
    assert "Someone else" in owner.client.post(TEACH + "versions/1/", {"seen": "stale"}, follow=True).text
    owner.client.post(TEACH + "versions/1/", {"seen": published().digest})
    assert (published(), draft()) == (Teaching(3, "First."), Teaching(None, "First.", (GLAZE,)))
    assert list(TeachingVersion.objects.values_list("number", "restored_from")) == [(3, 1), (2, None), (1, None)]


def test_too_much_guidance_is_refused_with_the_limit_and_stays_in_the_form(owner):
    page = submit(owner, "", guidance="x" * 10_001)
    assert "can be at most 10000" in page.text
    assert "x" * 10_001 in page.text
    assert draft() == UNTAUGHT


def test_a_starter_is_added_with_one_press_and_can_be_removed(owner):
    page = owner.client.post(TEACH + "procedures/starters/", {"name": "price-match"}, follow=True)
    (added,) = draft().procedures
    assert added not in page.context["starters"]
    owner.client.post(TEACH + "procedures/price-match/remove/", {"seen": added.digest})
    assert draft() == UNTAUGHT
