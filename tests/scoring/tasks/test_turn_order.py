import pytest

from tests.scoring.small import load, refused, scored

GOLD = [
    {"dialogue_id": f"d{at // 3}", "turn_id": at % 3, "text": f'a "café" {word}', "state": {"area": word}}
    for at, word in enumerate(["north", "south", "east", "west", "centre", "harbour"])
]


def keeping(*names):
    return [{name: turn[name] for name in (*names, "state")} for turn in GOLD]


@pytest.mark.parametrize(
    "entry", [keeping(), keeping("text"), [{"row": at, **turn} for at, turn in enumerate(keeping())]]
)
def test_turns_without_keys_are_matched_by_position(entry):
    assert scored(load("dst-turns", GOLD), entry).metrics["joint_goal_accuracy"] == 1


@pytest.mark.parametrize(
    "entry", [keeping("text"), [{"key": turn["state"]["area"][::-1], **turn} for turn in keeping()]]
)
def test_turns_are_not_matched_by_position_where_a_field_of_their_own_may_give_their_order(entry):
    assert "cannot be matched" in refused(scored, load("dst-turns", GOLD), entry[::-1])
