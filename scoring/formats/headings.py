"""What the name of a column or field says about what it holds."""

import re
from collections.abc import Set
from functools import lru_cache
from typing import NamedTuple

KEYS = ("id", "session", "turn", "text")
"""The roles that tell items apart."""
USUAL_NAMES = {
    "id": "id uid guid uuid qid item_id utterance_id utt_id example_id sample_id text_id query_id idx index",
    "session": "session session_id sessionid sid dialogue_id dialog_id conversation_id dial_id dialogue_idx "
    "会话 会话id",
    "turn": "turn turn_id turn_index turn_idx utter_index",
    "text": "text query utterance utt sentence user_query input question message tokens words seq_in "
    "用户query 文本",
}
ROLE_OF = {name: role for role, names in USUAL_NAMES.items() for name in names.split()}
INPUT = re.compile(
    r"(text|sentence|sent|question|query|input|premise|hypothesis|aspect|aspect_term|context|passage|paragraph"
    r"|claim|title|headline|document|source|src|prompt|history|speaker|tweet|review|comment|post|phrase"
    r"|content|body|article)(_?[0-9]|_[ab])?",
    re.IGNORECASE,
)
GROUPS = ("group", "locale", "language", "lang", "dialect")
UNCERTAINTY = {"confidence", "conf", "certainty", "std"}
CONFIDENCE = {*UNCERTAINTY, "score", "prob", "proba", "probability", "logit"}
SIDES = {
    "entry": {"pred", "preds", "predicted", "prediction", "predictions", "hyp", "hypothesis", "output"}
    | {"hat", "yhat", "retrieved"},
    "gold": {"gold", "true", "truth", "ground", "ref", "reference", "target", "expected", "actual"},
}
PANDAS_INDEX = ("", "Unnamed: 0")
ROW_INDEX = (*PANDAS_INDEX, "index")
"""What programs call the numbers of an entry's rows."""


class Meaning(NamedTuple):
    """Of "predIntent": no key's role, the side "entry", and the plain name "intent"."""

    role: str
    side: str
    plain: str

    @property
    def is_side_only(self) -> bool:
        """Whether it says no more than "prediction" or "y_true" does."""
        return bool(self.side) and self.plain in ("", "y")

    def has_word(self, words: Set[str]) -> bool:
        return not words.isdisjoint(self.plain.split("_"))


def meaning(name: str) -> Meaning:
    return _meaning(name[:200])


@lru_cache(maxsize=4096)
def _meaning(name: str) -> Meaning:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    side = next((side for side, marks in SIDES.items() if marks.intersection(words)), "")
    plain = "_".join(word for word in words if word not in SIDES.get(side, ()))
    return Meaning("" if side else ROLE_OF.get(plain, ""), side, plain)
