"""A bundle in."""

from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from itertools import product
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone
from msgspec.structs import asdict

from leaderboard.models import Board, Challenge, Entry, Phase, Release, StoredFile, Team, TestSet, Track, User
from leaderboard.models.phases import DEFAULT_DAILY
from leaderboard.services import audit
from leaderboard.services.access import leak_checks
from leaderboard.services.bundles import schema
from leaderboard.services.bundles.source import Source
from leaderboard.services.challenges import gold_upload
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold.splits import Layout
from leaderboard.services.results import evaluation, publishing, rescoring
from leaderboard.services.teams import membership
from scoring.tasks import task_class

T = TypeVar("T")
SECTIONS = ("tracks", "phases", "boards", "teams", "grants", "entries", "pages", "announcements")


def load(source: Source, by: User | None = None, *, draft: bool = False, slug: str = "") -> Challenge:
    """Make a challenge and queue its entries, or make nothing."""
    bundle = schema.parse(source.manifest())
    for section in ("tracks", "phases", "pages"):
        for repeated, times in Counter(item.slug for item in getattr(bundle, section)).items():
            if times > 1:
                raise UserError(f"challenge.toml: {times} of the {section} have the slug “{repeated}”.")
    _check_folders(bundle, source)
    # Stored first, so that the transaction, during which uploads to a one-machine site wait, is short.
    files = [StoredFile.write(source.read(entry.file)) for entry in bundle.entries]
    with transaction.atomic():
        challenge = _challenge(bundle, slug or bundle.slug, draft)
        if by:
            challenge.organizers.add(by)
        audit.record(challenge, by, "Imported the challenge from a bundle")
        tracks = {track.slug: _track(challenge, track, source) for track in bundle.tracks}
        phases = {phase.slug: _phase(challenge, phase) for phase in bundle.phases}
        boards = {
            (track, phase.slug): _board(
                _find(tracks, track, "track"), phases[phase.slug], phase, bundle, source
            )
            for phase in bundle.phases
            for track in phase.gold
        }
        known = _teams(challenge, bundle)
        for grant in bundle.grants:
            _find(known, grant.team, "team").grants.create(
                phase=_find(phases, grant.phase, "phase"),
                track=_find(tracks, grant.track, "track") if grant.track else None,
                **_fields(grant, "team", "phase", "track"),
            )
        _entries(bundle, known, boards, files)
        evaluation.enqueue_all(challenge)
        for phase in bundle.phases:
            if phase.published is True:
                publishing.publish(phases[phase.slug], by)
        leak_checks.check(challenge)
    return challenge


def _check_folders(bundle: schema.Bundle, source: Source) -> None:
    """A folder goes to teams with all that it holds."""
    tests = [phase for phase in bundle.phases if phase.kind != "development"]
    hidden = [source.find(name) for phase in tests for name in phase.gold.values()]
    for track in bundle.tracks:
        offered = [track.dev, *track.downloads, *(getattr(track, name) for name in schema.OPTION_FILES)]
        for folder, gold in product(map(source.find, filter(None, offered)), hidden):
            if folder in gold.parents:
                raise UserError(
                    f"challenge.toml gives teams the folder “{folder}”, which holds the gold “{gold}”. "
                    "Move the gold out of it."
                )


def _find(known: Mapping[str, T], name: str, what: str) -> T:
    if name not in known:
        raise UserError(
            f"challenge.toml names the {what} “{name}”, but defines only: {', '.join(known) or 'none'}."
        )
    return known[name]


def _fields(section: schema.Section, *without: str) -> dict[str, Any]:
    return {name: value for name, value in asdict(section).items() if name not in without}


def _challenge(bundle: schema.Bundle, slug: str, draft: bool) -> Challenge:
    if Challenge.objects.filter(slug=slug).exists():
        raise Conflict(f"This site already has a challenge named “{slug}”. Give the bundle another slug.")
    challenge = Challenge.objects.create(
        slug=slug, draft=draft, **_fields(bundle, "format", "slug", *SECTIONS)
    )
    for page in bundle.pages:
        challenge.pages.create(**_fields(page))
    for announcement in bundle.announcements:
        challenge.announcements.create(**_fields(announcement))
    return challenge


def _keep(source: Source, path: str | None) -> StoredFile | None:
    return StoredFile.keep(source.read(path)) if path else None


def _options(section: schema.Options, source: Source) -> dict[str, Any]:
    options = {name: getattr(section, name) for name in schema.Options.__struct_fields__}
    return options | {name: _keep(source, options[name]) for name in schema.OPTION_FILES}


def _track(challenge: Challenge, spec: schema.Track, source: Source) -> Track:
    fields = _fields(spec, "downloads") | _options(spec, source)
    fields["dev"] = _keep(source, spec.dev)
    fields["title"] = spec.title or spec.slug
    default_metric = next(iter(task_class(spec.task).metrics))
    fields["rank_by"] = spec.rank_by or default_metric
    track = challenge.tracks.create(**fields)
    for path in spec.downloads:
        track.downloads.create(file=StoredFile.keep(source.read(path)))
    return track


def _phase(challenge: Challenge, spec: schema.Phase) -> Phase:
    if spec.closes and spec.closes <= spec.opens:
        raise UserError(f"challenge.toml: the phase “{spec.slug}” closes before it opens.")
    if isinstance(spec.published, datetime) and spec.published > timezone.now():
        raise UserError(
            f"challenge.toml: “published” would show the results of the phase “{spec.slug}” at once, since "
            "it cannot set a time to come. Leave it out, and publish them in the panel."
        )
    fields = _fields(spec, "gold", "labels_released", "entries_released")
    if spec.max_entries is None and spec.max_daily is None:
        fields["max_daily"] = DEFAULT_DAILY
    fields |= {limit: None for limit in ("max_entries", "max_daily") if fields[limit] == "unlimited"}
    fields["title"] = spec.title or spec.slug.capitalize()
    fields["published"] = spec.published if isinstance(spec.published, datetime) else None
    offset = (spec.closes or spec.opens).utcoffset()
    return challenge.phases.create(utc_offset=offset.total_seconds() // 60 if offset else 0, **fields)


def _board(track: Track, phase: Phase, spec: schema.Phase, bundle: schema.Bundle, source: Source) -> Board:
    gold = source.read(spec.gold[track.slug])
    exported = next((b for b in bundle.boards if (b.track, b.phase) == (track.slug, phase.slug)), None)
    if exported:
        as_scored = Track.objects.get(pk=track.pk)
        for name, value in _options(exported, source).items():
            setattr(as_scored, name, value)
        phase.private_share = exported.private_share
        board = gold_upload.add(
            as_scored, phase, gold, None, layout=Layout.parse(source.read(exported.layout))
        ).board
        phase.private_share = spec.private_share
        Board.objects.filter(pk=board.pk).update(official_metric=exported.official_metric)
    else:
        board = gold_upload.add(track, phase, gold, None).board
    for name in ("labels_released", "entries_released"):
        if (released := getattr(exported or spec, name)) != Release.NOBODY:
            TestSet.objects.filter(pk=board.test_set_id).update(**{name: released})
    return board


def _teams(challenge: Challenge, bundle: schema.Bundle) -> dict[str, Team]:
    """By name as written, with those that only an entry names."""
    numbers = Counter(team.number for team in bundle.teams if team.number)
    if numbers and numbers.most_common(1)[0][1] > 1:
        raise UserError(f"challenge.toml: two teams have the number {numbers.most_common(1)[0][0]}.")
    numbered_first = sorted(bundle.teams, key=lambda team: not team.number)
    known = {team.name: membership.add(challenge, **_fields(team)) for team in numbered_first}
    for entry in bundle.entries:
        if entry.team not in known:
            known[entry.team] = membership.find_by_name(challenge, entry.team) or membership.add(
                challenge, entry.team
            )
    return known


def _entries(
    bundle: schema.Bundle,
    known: Mapping[str, Team],
    boards: Mapping[tuple[str, str], Board],
    files: list[StoredFile],
) -> None:
    dated = {phase.slug for phase in bundle.phases if isinstance(phase.published, datetime)}
    entered: Counter[object] = Counter()
    for spec, file in zip(bundle.entries, files, strict=True):
        if (spec.track, spec.phase) not in boards:
            raise UserError(
                f"challenge.toml: the entry {spec.file} is for the track “{spec.track}” in the phase "
                f"“{spec.phase}”, which has no gold. Check both names, and that phase's “gold”."
            )
        board = boards[spec.track, spec.phase]
        fields = _fields(spec, "team", "track", "phase", "file", "errors")
        fields["received"] = spec.received or timezone.now()
        if not bundle.boards:
            # Not an export, so numbered here: workers may finish in any order.
            namesakes = (board.pk, spec.baseline or known[spec.team].pk)
            entered[str(namesakes)] += 1
            fields["number"] = spec.number if spec.number is not None else entered[str(namesakes)]
            fields["official"] = spec.phase in dated and not spec.withdrawn
        file.save()
        entry = Entry.objects.create(team=known[spec.team], board=board, file=file, **fields)
        if spec.errors:
            entry.result = entry.results.create(
                gold=board.current, scorer=rescoring.SCORER, errors=spec.errors
            )
            entry.status = Entry.Status.INVALID
            entry.save(update_fields=["result", "status"])
