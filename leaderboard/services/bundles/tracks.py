"""A bundle's tracks, as unsaved rows."""

from typing import Any

from leaderboard.models import Challenge, Track
from leaderboard.models.tracks import FORMAT
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.sections import Store, get_fields
from leaderboard.services.challenges.tracks import list_declared_metrics, needs_live
from leaderboard.services.errors import UserError
from scoring.outside import CUSTOM
from scoring.outside.metrics import normalize
from scoring.tasks import task_class


def read_options(section: schema.Options, task: str, bundle: schema.Bundle, store: Store) -> dict[str, Any]:
    options = {name: getattr(section, name) for name in schema.Options.__struct_fields__}
    # As text, which is how the panel's form sends them back.
    options["options"] = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in section.options.items()
    }
    options["outside_metrics"] = normalize(section.outside_metrics)
    options["format"] = section.format or bundle.format or FORMAT
    if section.public_classes is None:  # Organizers of format 1 were never asked.
        options["public_classes"] = options["format"] > 1
    if "role" not in (option.name for option in task_class(task).declared_options):
        options["options"].pop("role", None)  # A bundle may give it to any task.
    return options | {name: store(options[name]) if options[name] else None for name in schema.OPTION_FILES}


def make_track(challenge: Challenge, spec: schema.Track, bundle: schema.Bundle, store: Store) -> Track:
    fields = get_fields(spec, "downloads") | read_options(spec, spec.task, bundle, store)
    fields["dev"] = store(spec.dev) if spec.dev else None
    fields["title"] = spec.title or spec.slug
    default_metric = next(iter(list_declared_metrics(spec.task, spec.outside_metrics)))
    fields["rank_by"] = spec.rank_by or default_metric
    track = Track(challenge=challenge, **fields)
    if track.live and track.task == CUSTOM:
        raise UserError(f"challenge.toml: the custom track “{spec.slug}” takes files, and cannot be live.")
    # An exported track stays as its entries knew it.
    track.live |= needs_live(track) and not bundle.boards
    return track
