"""Invented dialogues in the Schema-Guided layout."""

SCHEMA = [
    {
        "service_name": "Inns",
        "slots": [
            {"name": "name", "is_categorical": False},
            {"name": "stars", "is_categorical": True, "possible_values": ["3", "4"]},
        ],
        "intents": [{"name": "Find"}, {"name": "Book"}],
    },
    {
        "service_name": "Cabs",
        "slots": [{"name": "to", "is_categorical": False}],
        "intents": [{"name": "Ride"}],
    },
]


def state(intent="Find", requested=(), **values):
    return {"active_intent": intent, "requested_slots": list(requested), "slot_values": values}


STATES = [
    {"Inns": state()},
    {"Inns": state("Find", ["stars"], name=["Moss Inn"], stars=["4"])},
    {"Inns": state("Book", name=["Moss Inn", "the Moss"], stars=["4"]), "Cabs": state("Ride", to=["pier"])},
]


def dialogue(*states, name="d1"):
    """A user turn for each mapping of services to states, and a system turn after each."""
    turns = []
    for number, by_service in enumerate(states):
        frames = [{"service": s, "actions": [{"act": "INFORM"}], "state": by_service[s]} for s in by_service]
        reply = {"service": "Inns", "actions": [{"act": "CONFIRM"}], "slots": [], "service_call": {}}
        turns.append({"speaker": "USER", "utterance": f"question {number}", "frames": frames})
        turns.append({"speaker": "SYSTEM", "utterance": f"reply {number}", "frames": [reply]})
    return {"dialogue_id": name, "turns": turns}
