"""End-to-end system: DSTC4's pilot task of answering the other role, with nothing but its words to go on."""

from scoring.tasks.slg import Slg


class Ees(Slg):
    """Its entries are read and scored as those of spoken language generation."""

    name = "ees"
    title = "End-to-end system"

    is_reply = inputs_hold_answers = True
    own_inputs = ()
    other_inputs = ("transcript",)
    # Tags come with the words inside them, which are part of the reference.
    hidden = ("transcript", "semantic_tagged")
