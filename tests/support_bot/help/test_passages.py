import random
import re

import pytest

from support_bot.help.passages import PASSAGE_LENGTH, passages_in


def test_a_passage_keeps_its_chain_of_headings():
    body = "Delivery\r\n===\r\n## Abroad\r\n### Cost\r\nTen.\r\n\r\nAt home\r\n---\r\n```\r\n# no heading\r\n```"
    assert list(passages_in(body)) == [
        ("Delivery › Abroad › Cost", "Ten."),
        ("Delivery › At home", "```\n# no heading\n```"),
    ]


def test_a_huge_header_is_not_repeated_for_every_row():
    body = f"| {'x' * 5000} |\n|---|\n" + "| row |\n" * 2000
    assert sum(len(text) for _heading, text in passages_in(body)) < 3 * len(body)


@pytest.mark.parametrize("seed", range(40))
def test_any_article_keeps_every_word_under_its_headings_and_every_row_under_its_header(seed):
    dice, blocks, chain, homes, headers = random.Random(seed), [], [], {}, {}

    def words(most):
        made = [f"w{len(homes) + n}w" for n in range(dice.randint(1, most))]
        homes.update(dict.fromkeys(made, " › ".join(name for _level, name in chain)))
        return "".join(word + dice.choice([" ", " ", ". ", "。 "]) for word in made).strip()

    for n in range(25):
        match dice.choice(["heading", "text", "list", "code", "table"]):
            case "heading":
                level = dice.randint(1, 4)
                chain = [*(each for each in chain if each[0] < level), (level, f"H{n}")]
                underlined = level < 3 and dice.random() < 0.5
                blocks.append(f"H{n}\n{'=-'[level - 1] * 3}" if underlined else f"{'#' * level} H{n}")
            case "text":
                blocks.append(words(300))
            case "list":
                blocks.append("\n".join(f"- {words(20)}" for _ in range(dice.randint(1, 15))))
            case "code":
                blocks.append(f"```\n# {words(5)}\n\n{words(20)}\n```")
            case "table":
                quote = dice.choice(["", "> "])
                header = f"{quote}| T{n} | Fee |\n{quote}|---|---|"
                rows = [
                    f"{quote}| {words(3)} | {words(dice.choice([5, 5, 150]))} |" for _ in range(dice.randint(1, 20))
                ]
                headers.update(dict.fromkeys(rows, header))
                blocks.append("\n".join([header, *rows]))

    passages = list(passages_in("\n\n".join(blocks).replace("\n", dice.choice(["\n", "\r\n"]))))

    assert [(word, heading) for heading, text in passages for word in re.findall(r"w\d+w", text)] == [*homes.items()]
    pieces = [piece for _heading, text in passages for piece in text.split("\n\n")]
    for row, header in headers.items():
        assert any(piece.startswith(header) and row in piece.split("\n") for piece in pieces)
    for _heading, text in passages:
        assert 0 < len(text) <= PASSAGE_LENGTH or text.split("\n", 2)[2] in headers
