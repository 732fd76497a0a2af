import pytest

from tests.support import dialogues, factories, schema_guided


@pytest.mark.parametrize("is_accepted", [False, True])
def test_later_system_actions_are_handed_out_only_if_the_organizer_accepts_that(is_accepted):
    files = {
        "gold.txt": dialogues.as_file([schema_guided.dialogue(*schema_guided.STATES)]).data,
        "schema.json": dialogues.as_file(schema_guided.SCHEMA).data,
    }
    track = {"slug": "main", "task": "dst-frames", "ontology": "schema.json", "reveals_accepted": is_accepted}
    challenge = factories.challenge(files=files, tracks=[track], phase={"private_share": 0})
    response = factories.player(challenge).api.get("/api/v1/challenges/c/tracks/main/files/inputs")
    assert (b"CONFIRM" in response.content) is is_accepted
    assert challenge.tracks.get().live is not is_accepted
