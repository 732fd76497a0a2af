"""A bundle's phases, as unsaved rows."""

from datetime import datetime

from django.utils import timezone

from leaderboard.models import Challenge, Phase, time_zones
from leaderboard.models.phases import DEFAULT_DAILY
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.sections import get_fields
from leaderboard.services.challenges.phases import propose_private_share
from leaderboard.services.errors import UserError

TEAM_LISTS = ("unranked_teams", "reminded_teams")


def make_phase(challenge: Challenge, spec: schema.Phase, bundle: schema.Bundle) -> Phase:
    if spec.closes and spec.closes <= spec.opens:
        raise UserError(f"challenge.toml: the phase “{spec.slug}” closes before it opens.")
    if isinstance(spec.published, datetime) and spec.published > timezone.now():
        raise UserError(
            f"challenge.toml: “published” would show the results of the phase “{spec.slug}” at once, since "
            "it cannot set a time to come. Leave it out, and publish them in the panel."
        )
    fields = get_fields(spec, "gold", "labels_released", "entries_released", *TEAM_LISTS)
    if spec.max_entries is None and spec.max_daily is None:
        fields["max_daily"] = DEFAULT_DAILY
    fields |= {limit: None for limit in ("max_entries", "max_daily") if fields[limit] == "unlimited"}
    if spec.private_share is None:
        fields["private_share"] = _choose_private_share(spec, bundle)
    fields["title"] = spec.title or spec.slug.capitalize()
    fields["published"] = spec.published if isinstance(spec.published, datetime) else None
    fields["first_published"] = spec.first_published or fields["published"]
    fields["time_zone"] = spec.time_zone or time_zones.name_offset(spec.closes or spec.opens)
    return Phase(challenge=challenge, **fields)


def _choose_private_share(spec: schema.Phase, bundle: schema.Bundle) -> float:
    """As in the panel. The results of a past task, and those of version 0.1.0, are on the whole test set."""
    is_past = spec.published or any(each.phase == spec.slug and not each.baseline for each in bundle.entries)
    return 0 if is_past or bundle.format in (1, None) else propose_private_share(spec.kind, spec.scores)
