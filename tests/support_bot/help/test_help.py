import io
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from support_bot.demo import seed
from support_bot.help.index import save_article, search
from support_bot.models import Article, Gap
from tests.helpers import Staff


def load(*paths):
    output = io.StringIO()
    call_command("import_articles", *paths, stdout=output)
    return output.getvalue()


@pytest.fixture
def articles(shop):
    load(Path(seed.__file__).with_name("articles"))


@pytest.mark.parametrize(
    ("query", "heading"),
    [
        ("退货", "退货"),
        ("请问退款一般多久能到账啊", "退款多久到账"),
        ("可以开发票吗", "开发票"),
        ("Who is paying the postage when I'm returning things?", "Who pays"),
        ("warranties", "Warranty"),
        ("Do you sell spaceships in Paris?", None),
        ("怎么退", "退货"),
        ("when will I get my money back", "When the refund"),
        ("I bought a lamp last month for my mother and wonder whether it has a guarantee", "Warranty"),
        ("delivery time", "How long delivery"),
        ("refund status", "When the refund"),
        ("送货时间", "发货与配送"),
        ("讲笑", None),
    ],
)
def test_the_right_passage_comes_first(articles, query, heading):
    found = [passage.heading for passage in search(query)]
    assert found[0].startswith(heading) if heading else not found


def test_basic_mode_quotes_the_passage_and_links_to_its_article(articles, chat, client):
    url = Article.objects.get(title="保修与保养").get_absolute_url()
    answer = chat.say("台灯保修多久")
    assert "保修两年" in answer
    assert f"({url})" in answer
    assert "保修两年" in client.get(url).text


def test_a_question_with_no_match_is_listed_as_a_gap(articles, chat, model):
    model.will_call("search_help", query="engraving")
    chat.say("Can you engrave it?")
    assert "No passage has these words" in model.results[0]["content"]
    assert Gap.objects.get().query == "engraving"
    assert "Can you engrave it?" in Staff("ann").client.get("/admin/support_bot/gap/").text


def test_html_and_text_load_and_loading_again_changes_nothing(db, tmp_path):
    (tmp_path / "gifts.HTML").write_text(
        "<title>Gifts</title><nav>Menu</nav><script>x()</script><p>We <b>wrap</b> gifts.</p>"
    )
    (tmp_path / "会员.txt").write_bytes("会员积分\r\n每消费一元可以获得一个积分，积分可以抵扣现金。".encode("gb18030"))
    assert "2 new" in load(tmp_path)
    assert "2 unchanged" in load(tmp_path)
    assert (search("wrapping")[0].text, search("积分")[0].article.title) == ("We **wrap** gifts.", "会员积分")


def test_a_file_replaces_its_article_until_staff_edit_that(admin_client, tmp_path):
    def load_saying(text, *options):
        (tmp_path / "gifts.md").write_text(f"# Gifts\n\n{text}")
        return load(tmp_path, *options)

    load_saying("One.")
    assert "1 changed" in load_saying("Two.")
    edit = {"title": "Gifts", "slug": "gifts", "body": "Ours."}
    admin_client.post(f"/admin/support_bot/article/{Article.objects.get().pk}/change/", edit)

    assert "gifts.md: The edits made in admin were kept" in load_saying("Three.")
    assert Article.objects.get().body == "Ours."
    assert "1 changed" in load_saying("Three.", "--overwrite")
    edit["body"] = "Ours again."
    admin_client.post(f"/admin/support_bot/article/{Article.objects.get().pk}/change/", edit)
    assert "1 unchanged" in load_saying("Ours again.")
    assert "1 changed" in load_saying("Four.")


def test_one_bad_file_stores_none(db, tmp_path):
    (tmp_path / "a.md").write_text("# A\n\nText")
    (tmp_path / "b.md").write_text("\n")
    with pytest.raises(CommandError, match=r"b\.md"):
        load(tmp_path)
    assert not Article.objects.exists()


def test_an_edit_in_admin_is_searchable_and_a_deletion_is_not(articles):
    client, url = (
        Staff("sue", "Supervisor").client,
        f"/admin/support_bot/article/{Article.objects.get(slug='warranty').pk}",
    )
    client.post(f"{url}/change/", {"title": "Care", "slug": "warranty", "body": "We sharpen knives."})
    assert (len(search("sharpening")), search("kettles")) == (1, [])
    client.post(f"{url}/delete/", {"post": "yes"})
    assert not search("sharpening")


@pytest.mark.django_db
@pytest.mark.parametrize("question", ["開發票", "开发票"])
def test_an_article_in_traditional_characters_is_found_in_either_script(question):
    save_article(Article(slug="invoice", title="開發票", body="我們會在出貨後開發票。"))
    assert [passage.article.slug for passage in search(question)] == ["invoice"]


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("query", "body"),
    [
        ("envio", "Los envíos salen el lunes."),
        ("ENVÍO", "El envio es gratis."),
        ("Muller", "Fragen Sie Frau Müller."),
        ("strasse", "Wir sind in der Langen Straße."),
        ("キャンセル", "ご注文のキャンセルは発送前まで承ります。"),
        ("ｸｰﾎﾟﾝ", "割引クーポンは一回だけ使えます。"),
        ("返品したいです", "未使用なら返品できます。"),
        ("배송", "배송은 이틀 걸립니다."),
        ("환불을 받고 싶어요", "환불은 일주일 걸립니다."),
        ("책", "책은 반품할 수 없습니다."),
        ("锅", "铸铁锅请手洗。"),
        ("คืนเงิน", "เราจะคืนเงินภายในเจ็ดวัน"),
    ],
)
def test_a_word_is_found_without_its_accents_or_spaces_around_it(query, body):
    save_article(Article(slug="other", title="Other", body="Nothing here. ギフト 선물"))
    save_article(Article(slug="wanted", title="Wanted", body=body))
    assert [passage.article.slug for passage in search(query)] == ["wanted"]
