from pathlib import Path

import pytest

from support_bot.assistant.claims import claims_in


def labelled(path):
    for line in path.read_text().splitlines()[1:]:
        if line.startswith("["):
            deeds = set(line.strip("[]").split())
        else:
            yield line, deeds


@pytest.mark.parametrize(("sentence", "deeds"), list(labelled(Path(__file__).with_name("claim_sentences.txt"))))
def test_a_sentence_claims_what_its_heading_says(sentence, deeds):
    assert {claim.deed.name for claim in claims_in(sentence)} == deeds


def test_nearly_all_claims_in_unseen_sentences_are_found_and_nothing_else():
    sample = labelled(Path(__file__).with_name("claim_sample.txt"))
    is_claim = [bool(deeds) for sentence, deeds in sample if claims_in(sentence)]
    assert is_claim.count(True) >= 47
    assert is_claim.count(False) == 0
