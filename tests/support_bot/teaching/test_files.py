from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from hypothesis import example, given
from hypothesis import strategies as st

from support_bot.models import TeachingVersion
from support_bot.teaching.content import Procedure, Teaching, digest_of, make_guidance, make_procedure
from support_bot.teaching.editing import save_guidance
from support_bot.teaching.files import as_files, as_one_file, read_teaching
from support_bot.teaching.starters import starters
from support_bot.teaching.versions import draft, latest_version
from tests.support_bot.teaching.conftest import GLAZE, teach

GLAZE_FILE = "---\nwhen: A mug has lost its glaze\n---\nAsk for the batch number.\n"


def run(*arguments):
    call_command(*map(str, arguments), stdout=(out := StringIO()))
    return out.getvalue()


def write(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


@pytest.mark.parametrize(
    "content",
    [
        GLAZE_FILE,
        GLAZE_FILE.encode("utf-8-sig"),
        GLAZE_FILE.encode("utf-16"),
        GLAZE_FILE.replace("\n", "\r\n"),
        "\n" + GLAZE_FILE.replace("when:", "When :"),
        GLAZE_FILE.replace("when:", "title: Glaze\nwhen: >\n "),
        GLAZE_FILE.replace("lost its glaze", "lost\n  its glaze\nauthor: me"),
        GLAZE_FILE.replace("A mug has lost its glaze", '"A mug has lost its glaze"'),
        GLAZE_FILE.replace("---\nwhen", "---\n\n# A comment\nwhen"),
    ],
)
def test_a_procedure_is_read_however_an_editor_saved_it(tmp_path, content):
    assert read_teaching([write(tmp_path, "Glaze.md", content)]) == Teaching(procedures=(GLAZE,))


@pytest.mark.parametrize("when", ["They say: order #12 is late", '"Broken" is said', "yes", "杯子掉釉了"])
def test_a_bare_sentence_is_kept_whole(tmp_path, when):
    assert read_teaching([write(tmp_path, "a.md", f"---\nwhen: {when}\n---\nAsk.")]).procedures[0].when == when


def test_an_import_publishes_once_and_keeps_what_it_does_not_name(transactional_db, tmp_path):
    other = Procedure("other", "Else", "Wait.")
    teach("Old.", other)
    files = [write(tmp_path, "a.md", "---\ntitle: Voice\n---\nOne."), write(tmp_path, "b.md", "Two.")]
    glaze = write(tmp_path, "glaze.md", GLAZE_FILE)
    assert "Version 2" in run("import_guidance", *files, glaze)
    assert "same" in run("import_guidance", glaze)
    assert latest_version() == Teaching(2, "One.\n\nTwo.", (GLAZE, other))
    run("import_guidance", glaze, "--replace")
    assert draft() == Teaching(None, "", (GLAZE,))


def test_an_import_neither_publishes_nor_loses_an_edit_in_the_draft(transactional_db, tmp_path):
    save_guidance("Unfinished.", seen=digest_of(""))
    assert "unpublished" in run("import_guidance", write(tmp_path, "glaze.md", GLAZE_FILE))
    assert (latest_version(), draft()) == (Teaching(1, "", (GLAZE,)), Teaching(None, "Unfinished.", (GLAZE,)))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", "---\nwhen:\n---\nAsk.", "when it applies"),
        ("a.md", "---\nwhen: Always\n---\n", "needs steps"),
        ("a.md", "---\nwhen: Always\nAsk.", "two lines of ---"),
        ("a.md", "---\nwhen: Always\n---\n" + "x" * 6001, "6000"),
        ("a.md", "x" * 10_001, "10000"),
        ("a.md", " \n", "empty"),
        ("a.docx", b"PK\x03\x04\x00\x00abc", "not a Markdown"),
        ("!.md", GLAZE_FILE, "needs a name"),
        ("GLAZE.txt", GLAZE_FILE, "already"),
        ("a.md", "".join(f"<!-- procedure: p{n} -->\n{GLAZE_FILE}" for n in range(50)), "at most 50"),
    ],
    ids=range(10),
)
def test_one_bad_file_is_named_and_nothing_is_stored(db, tmp_path, name, content, cause):
    with pytest.raises(CommandError, match=f"{name}: .*{cause}"):
        run("import_guidance", write(tmp_path, "glaze.md", GLAZE_FILE), write(tmp_path, name, content))
    assert not TeachingVersion.objects.exists()


def test_either_export_imports_as_the_same_version(transactional_db, tmp_path):
    teach("Be kind.", GLAZE, Procedure("guidance", "Asked for advice", "Give it."))
    run("export_guidance", tmp_path / "out")
    for source in (tmp_path / "out", write(tmp_path, "all.md", run("export_guidance"))):
        assert "same" in run("import_guidance", source, "--replace")


PIECES = ["---", "\n", "when: ", "x", "釉", " ", "\\", "<!-- procedure: a -->", '"', "'", ">", "|", "#", ":"]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).filter(str.strip)


@given(texts, texts, texts)
@example("---\nwhen: x\n---\nx", "> x", "<!-- procedure: a -->\n\\<!-- procedure: a -->")
def test_any_text_survives_an_export_and_import(tmp_path_factory, guidance, when, steps):
    teaching = Teaching(None, make_guidance(guidance), (make_procedure("名字", when, steps),))
    folder = tmp_path_factory.mktemp("export")
    assert read_teaching([write(folder, name, text) for name, text in as_files(teaching).items()]) == teaching
    assert read_teaching([write(folder, "all.md", as_one_file(teaching))]) == teaching


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_each_starter_is_a_procedure(language):
    assert (starters(language).guidance, len(starters(language).procedures)) == ("", 5)
