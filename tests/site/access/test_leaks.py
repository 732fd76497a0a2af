"""Every route, for every kind of person, in every mode: each finds what they may see, and nothing else.

New routes are walked by themselves. While you work on some, walk only them: `pytest THIS_FILE --routes TEXT`.
"""

import re

import pytest

from leaderboard.services.teams import accounts
from tests.support import archives, factories, routes
from tests.support.leak_scene import Scene

LIBRARIES = ("admin/", "accounts/")
# These answer only to the operator's token, to an administrator, or to nobody.
FOR_NONE_OF_THEM = {"metrics", "panel/-/people/", "api/v1/"}

BOARD = {"public score", "name"}
DATA = {"inputs"}
OWN = {"name", "contact", "file", "question"}
EVERYTHING = OWN | {"public score", "private score", "label", "inputs", "title"}
# What a visitor, another team and the owning team find. All but a draft also show the challenge's title.
MODES = {
    "draft": (set(), set(), set()),
    "hidden": (set(), DATA, DATA | OWN),
    "team": (set(), DATA, DATA | OWN | {"public score"}),
    "public": (BOARD, BOARD | DATA, BOARD | DATA | OWN),
    "public anonymous": ({"public score"}, {"public score"} | DATA, BOARD | DATA | OWN),
    "published anonymous": ({"private score"}, {"private score"} | DATA, {"private score"} | DATA | OWN),
    "published anonymous labels": (
        {"private score"},
        {"private score", "label"} | DATA,
        {"private score", "label"} | DATA | OWN,
    ),
    "published anonymous entries": (
        {"private score"},
        {"private score", "file"} | DATA,
        {"private score"} | DATA | OWN,
    ),
}


def walk(scene, paths, web, api):
    """Each path's answers, to a plain request and to one that asks for the owner's private scores."""
    greedy = f"?part=private&entries=all&a={scene.entry.public_id}&b={scene.second.public_id}"
    greedy += f"&entry={scene.entry.public_id}&entry={scene.second.public_id}"
    for path in paths:
        client, analysis = api if path.startswith("/api/") else web, "/analyses/" in path
        if client is None or (analysis and path.endswith("jsonl") and "ensemble" not in path):
            continue
        for address in [path] if path.startswith("/panel/") else [path, path + greedy]:
            response = client.get(address)
            if analysis and response.status_code not in (403, 404, 405) and factories.work():
                response = client.get(address)
            yield path, response
            if response.status_code in (403, 404, 405):
                break
        if response.status_code == 405 or not analysis or "oracle" in path:
            yield path, routes.undone(client, "POST", path, {"phase": "test"})
        if path.startswith("/api/v1/entries/"):
            yield path, routes.undone(client, "PATCH", path)


@pytest.mark.parametrize("mode", [pytest.param(mode, marks=pytest.mark.xdist_group(mode)) for mode in MODES])
def test_no_route_shows_a_hidden_score_name_file_or_label(mode, settings, pytestconfig):
    settings.POSTS_PER_MINUTE = 10**6
    scene = Scene(mode)
    secrets, answered = scene.secrets(), set()
    own = [route for route in routes.every_route() if not route.template.startswith(LIBRARIES)]
    chosen = [route for route in own if pytestconfig.getoption("routes") in route.template]
    samples = scene.samples()
    paths = {path: route for route in chosen for path in route.paths(samples)}
    assert paths, "no route has that text"
    visitor, rival, owner = (found | (set() if mode == "draft" else {"title"}) for found in MODES[mode])
    people = scene.people()
    allowed = dict(zip(people, (visitor, rival, owner, visitor, EVERYTHING), strict=True))
    # The organizer goes first, so that whatever is stored or cached for them is there to leak.
    for person, clients in reversed(people.items()):
        found = {}
        for path, response in walk(scene, paths, *clients):
            assert response.status_code not in (429, 500), (person, path)
            if response.status_code not in (404, 405):
                answered.add(paths[path].template)
            if path.startswith("/panel/c/") and person != "the organizer":
                assert response.status_code in (404, 405), (person, path)
            if not path.startswith(("/assets/", "/panel/-/invitations/")):
                seen = routes.text(response)
                found |= {name: path for name, pattern in secrets.items() if re.search(pattern, seen)}
        leaked = {name: path for name, path in found.items() if name not in allowed[person]}
        assert leaked == {}, f"{person} may not see this"
        if chosen == own:
            assert found.keys() == allowed[person], f"{person} should find more"
    if mode != "draft":
        missed = {route.template for route in chosen} - answered - FOR_NONE_OF_THEM
        assert missed == set(), "the walk never got in here: give the Scene what these routes need"
    if mode != "draft" and chosen == own:
        archived = archives.text(archives.build(scene.challenge, variants=0))
        assert {name for name, pattern in secrets.items() if re.search(pattern, archived)} == visitor


def test_the_routes_of_the_admin_and_of_accounts_show_nothing_of_a_challenge():
    scene = Scene("hidden")
    secrets = "|".join(pattern for name, pattern in scene.secrets().items() if name != "contact")
    theirs = [route for route in routes.every_route() if route.template.startswith(LIBRARIES)]
    paths = [path for route in theirs for path in route.paths(dict.fromkeys(route.parameters, (1,)))]
    administrator = factories.logged_in(accounts.make_administrator("administrator@example.org"))
    assert re.search(secrets, administrator.get("/admin/leaderboard/entry/").text)
    for person, (web, _) in scene.people().items():
        for path in paths:
            assert not re.search(secrets, routes.text(routes.undone(web, "GET", path))), (person, path)
