"""What is stored with one version of the gold."""

import json

from leaderboard.models import Gold, StoredFile, Track
from leaderboard.services.errors import UserError
from leaderboard.services.gold import declarations, loading
from scoring.files import File
from scoring.formats.declaration import Declaration
from scoring.formats.roles import PRIVATE


def keep_declaration(earlier: Gold, gold: Gold, file: File) -> Declaration | None:
    kept = declarations.from_stored(earlier.declaration)
    if kept is None or (earlier.task, earlier.gold_columns) != (gold.task, gold.gold_columns):
        return None
    if file.sha256 == earlier.file.sha256:
        return kept
    found = declarations.outline(gold.task, file, loading.options(gold))
    if found is None or not declarations.has_fields(found, kept):
        return None
    return Declaration({name: kept.fields.get(name, PRIVATE) for name in found.fields}, kept.header)


def describe(gold: Gold, track: Track, file: File, opened: loading.OpenGold) -> None:
    """Store the gold and what teams get of it."""
    whole, original = check_fit(track, opened).whole, opened.original
    gold.sizes = opened.get_sizes(track.block)
    gold.file = StoredFile.write(file)
    gold.inputs = StoredFile.write(whole.inputs_file())
    gold.sample = StoredFile.write(whole.sample_entry())
    if gold.public_classes and whole.task.classes and not gold.ontology:
        listed = json.dumps(sorted(whole.task.classes), ensure_ascii=False, indent=0)
        gold.classes = StoredFile.write(File("classes.json", listed.encode()))
    gold.labels = StoredFile.write(whole.gold_file()) if gold.shuffled else gold.file
    gold.metrics = [[metric.name, metric.title] for metric in whole.task.metrics.values()]
    gold.warnings = [str(warning) for warning in original.warnings]
    gold.remarks = list(original.notes)


def check_fit(track: Track, opened: loading.OpenGold) -> loading.OpenGold:
    metrics = opened.whole.task.metrics
    if track.rank_by not in metrics:
        raise UserError(
            f"“{track}” cannot be ranked by {track.rank_by!r}. Choose one of: {', '.join(metrics)}."
        )
    return opened
