"""Two studies that are small enough to work out by hand."""

import json
from datetime import UTC, datetime

import scoring
from scoring.analyses import Study, System
from scoring.files import File

HOSTILE = "=1+1 <b>&_% $x$ %{y} \\{#~^} </script> 北京队"
ONTOLOGY = {"outside": "OTHERS", "intents": {"play": ["song", "singer"], "call": ["name"], "stop": []}}
GOLD = [
    ("s1", "play yesterday", "play", "play <song>yesterday</song>"),
    ("s1", "stop it", "stop", "stop it"),
    ("s1", "play yellow by kold", "play", "play <song>yellow</song> by <singer>kold||coldplay</singer>"),
    ("s2", "call mum", "call", "call <name>mum</name>"),
    ("s2", "hmm well", "OTHERS", "hmm well"),
    ("s2", "play helter and girl", "play", "play <song>helter</song> and <song>girl</song>"),
]
OUTSIDE = ("OTHERS", "")
CHANGES = {
    "a1": {1: OUTSIDE},
    "b1": {
        1: OUTSIDE,
        2: ("play", "<song>yellow</song> <singer>kold</singer>"),
        5: ("play", "<song>helter</song>"),
    },
    "c1": {0: ("play", ""), 1: OUTSIDE, 3: ("play", ""), 4: ("play", "<song>hmm</song>")},
    "a2": dict.fromkeys(range(6), OUTSIDE),
}
"""By entry, where it departs from the gold. They get 5, 3, 2 and 1 of the 6 utterances right."""
DAYS = {"a2": 1, "b1": 2, "c1": 3, "a1": 4}


def table(rows, name="gold.tsv", header="session\ttext\tintent\tslots"):
    return File(name, "\n".join([header, *("\t".join(row) for row in rows)]).encode())


def slots_study(task="intent-slots", names=tuple(CHANGES), train=None, **settings):
    lists = {"song.txt": b"yellow\ngirl\n\ngirl\n", "singer.txt": b"coldplay\n"}
    test_set = scoring.load(
        task,
        table(GOLD),
        ontology=File("ontology.json", json.dumps(ONTOLOGY).encode()),
        dictionaries=File.zipped("lists.zip", lists),
        train=train,
    )
    systems = []
    for name in names:
        rows = [(*row[:2], *CHANGES[name].get(at, row[2:])) for at, row in enumerate(GOLD)]
        received = datetime(2027, 3, DAYS[name], tzinfo=UTC)
        systems.append(System(name, name[0], test_set.read(table(rows, name)), received=received))
    return Study(test_set, systems, **{"shuffles": 200, **settings})


TURNS = [("FOOD", "B"), ("FOOD", "I"), ("FOOD", "I"), ("OPENING", "O"), ("SHOP", "B"), ("SHOP", "I")]
MEAL, MALL = {"DISH": ["laksa", "satay"], "INFO": ["Price"]}, {"PLACE": ["Bugis"]}
FRAMES = {
    "early": [{"DISH": ["laksa"]}, {"DISH": ["laksa"]}, MEAL, {}, MALL, MALL],
    "late": [{"INFO": ["Price"]}, {}, {"DISH": ["laksa"], "INFO": ["Price"]}, {}, MALL, {"TIME": ["Noon"]}],
}


def session(records):
    return {"session_id": 1, "utterances": [{"utter_index": at, **one} for at, one in enumerate(records)]}


def tracker_study(task="dst-segments"):
    log = [
        {"speaker": "Guide", "transcript": f"said {at}", "segment_info": {"topic": topic, "target_bio": bio}}
        for at, (topic, bio) in enumerate(TURNS)
    ]
    labels = [{"frame_label": frame} for frame in (MEAL, MEAL, MEAL, {}, MALL, MALL)]
    files = {
        f"1/{name}.json": json.dumps(session(of)).encode() for name, of in (("log", log), ("label", labels))
    }
    ontology = {"tagsets": {"FOOD": MEAL, "SHOP": MALL}}
    test_set = scoring.load(
        task, File.zipped("gold.zip", files), ontology=File("o", json.dumps(ontology).encode())
    )
    entries = [
        File(f"{name}.json", json.dumps({"sessions": [session({"frame_label": f} for f in frames)]}).encode())
        for name, frames in FRAMES.items()
    ]
    return scoring.study(test_set, entries, shuffles=200)


def rows(table, *columns):
    return [tuple(row) for row in table[list(columns or table.columns)].itertuples(index=False)]
