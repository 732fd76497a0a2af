"""What the name of a column or field says about what it holds."""

import re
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
    "intent": "intent intents intent_name intent_label label labels label_text label_name category class "
    "意图",
    "slots": "slots slot tags slot_tags slot_labels bio bio_tags seq_out ner_tags annot_utt annotation "
    "slot_annotation tagged tagged_query tagged_text semantic_tagged entities 槽位",
}
ROLE_OF = {name: role for role, names in USUAL_NAMES.items() for name in names.split()}
SIDES = {
    "entry": {"pred", "preds", "predicted", "prediction", "predictions", "hyp", "hypothesis", "output"},
    "gold": {"gold", "true", "truth", "ground", "ref", "reference", "target", "expected", "actual"},
}
PANDAS_INDEX = ("", "Unnamed: 0")


class Meaning(NamedTuple):
    """Of "predIntent": the role "intent", the side "entry", and the plain name "intent"."""

    role: str
    side: str
    plain: str


def meaning(name: str) -> Meaning:
    return _meaning(name[:200])


@lru_cache(maxsize=4096)
def _meaning(name: str) -> Meaning:
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    side = next((side for side, marks in SIDES.items() if marks.intersection(words)), "")
    plain = "_".join(word for word in words if word not in SIDES.get(side, ()))
    role = ROLE_OF.get(plain, "intent" if side and plain in ("", "y") else "")
    return Meaning("" if side and role in KEYS else role, side, plain)
