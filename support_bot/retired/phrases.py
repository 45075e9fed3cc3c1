"""Helpers of the patterns that basic mode once matched messages with."""

import re
from difflib import get_close_matches

KEYWORDS = """
address agent arrive assistant cancel canceling cancellation cancelling change changing compensation contact
contacting correct correcting customer delivered delivery exchange human modify modifying operator order package
parcel person purchase rebate refund reimburse reimbursement representative restitution return shipment shipping
somebody someone speak speaking status support talk talking chatting track tracking update updating where
"""
OTHER_WORDS = """
age chance changes charge charging cancer cancers candle channel border older odor other reorder recorder truck trick
trucking tack rack trace stack statue statues states stats speck steak peak sneak peaking stalk walking taking talks
shopping sipping skipping chipping slipping whipping dress actress debate relate rebar refuse fund refined retune turn
personal persona poison parson parcels packet parsley contract contracting content context concat operation opera
conversation composition competition condensation institution constitution resolution sport suppose supper report
hanging charting cheating here were there whereas date dating custom costume exchanges urgent gent humane humans
"""


def compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


def respelt(word: str) -> str:
    keywords = KEYWORDS.split()
    if word in OTHER_WORDS.split() or word.removesuffix("s").removesuffix("ed") in keywords:
        return word
    near = [match for match in get_close_matches(word, keywords, n=2, cutoff=0.8) if abs(len(match) - len(word)) <= 1]
    return near[0] if near else word
