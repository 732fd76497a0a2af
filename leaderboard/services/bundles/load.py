"""A bundle in."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from datetime import datetime
from functools import cache, partial
from itertools import product
from typing import Any, TypeVar

from django.db import transaction
from django.utils import timezone
from msgspec.structs import asdict

from leaderboard.models import (
    Board,
    Challenge,
    Download,
    Entry,
    Phase,
    Release,
    StoredFile,
    Team,
    Track,
    User,
    time_zones,
)
from leaderboard.models.phases import DEFAULT_DAILY
from leaderboard.models.tracks import FORMAT
from leaderboard.server import storage_lock
from leaderboard.services import audit
from leaderboard.services.access import leak_checks
from leaderboard.services.bundles import format_1, schema
from leaderboard.services.bundles.source import Source
from leaderboard.services.challenges.gold_plan import GoldPlan, save_with_files
from leaderboard.services.challenges.tracks import list_declared_metrics, needs_live, record_acceptance
from leaderboard.services.community import papers
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold import download_checks
from leaderboard.services.gold.splits import Layout, can_shuffle
from leaderboard.services.outside import stored, versions
from leaderboard.services.results import evaluation, publishing, rescoring
from leaderboard.services.teams import membership
from scoring.files import File
from scoring.formats.declaration import Declaration
from scoring.outside import CUSTOM
from scoring.outside.metrics import normalize
from scoring.outside.values import Values
from scoring.tasks import task_class
from scoring.testset import TestSet

T = TypeVar("T")
Store = Callable[[str], StoredFile]
TEAM_LISTS = ("unranked_teams", "reminded_teams")
SECTIONS = (
    "tracks",
    "phases",
    "boards",
    "teams",
    "grants",
    "entries",
    "pages",
    "announcements",
    "milestones",
    "team_questions",
)


@storage_lock.shared()
def load(source: Source, by: User | None = None, *, draft: bool = False, slug: str = "") -> Challenge:
    """Make a challenge and queue its entries, or make nothing."""
    bundle = schema.parse(source.manifest())
    for section in ("tracks", "phases", "pages"):
        for repeated, times in Counter(item.slug for item in getattr(bundle, section)).items():
            if times > 1:
                raise UserError(f"challenge.toml: {times} of the {section} have the slug “{repeated}”.")
    _check_folders(bundle, source)
    format_1.rename_metrics(bundle, source)
    # All that takes time comes before the transaction, during which uploads to a one-machine site wait.
    challenge = Challenge(
        slug=slug or bundle.slug, draft=draft, **_fields(bundle, "format", "slug", *SECTIONS)
    )
    _check_slug(challenge)
    store = cache(lambda path: StoredFile.write(source.read(path)))
    tracks = {track.slug: _track(challenge, track, bundle, store) for track in bundle.tracks}
    downloads = [(tracks[track.slug], store(path)) for track in bundle.tracks for path in track.downloads]
    phases = {phase.slug: _phase(challenge, phase) for phase in bundle.phases}
    plan = GoldPlan(challenge)
    golds = _read_golds(bundle, source, tracks, phases)
    boards = {
        (track, phase.slug): _board(
            plan, tracks[track], phases[phase.slug], gold, phase, bundle, source, store
        )
        for phase, track, gold in golds
    }
    files = [StoredFile.write(source.read(entry.file)) for entry in bundle.entries]
    values = [
        {
            name: StoredFile.write(Values.parse(source.read(path)).file())
            for name, path in entry.values.items()
        }
        for entry in bundle.entries
    ]
    with transaction.atomic():
        _save_challenge(challenge, bundle, by)
        for row in (*tracks.values(), *phases.values()):
            save_with_files(row)
        for track, file in downloads:
            save_with_files(Download(track=track, file=file))
        for track in tracks.values():
            if track.reveals_accepted:
                record_acceptance(track, by)
        plan.save(None)
        known = _teams(challenge, bundle)
        for grant in bundle.grants:
            _find(known, grant.team, "team").grants.create(
                phase=_find(phases, grant.phase, "phase"),
                track=_find(tracks, grant.track, "track") if grant.track else None,
                **_fields(grant, "team", "phase", "track"),
            )
        _community(challenge, bundle, known, phases)
        _entries(bundle, known, boards, files, values)
        evaluation.enqueue_all(challenge)
        for phase in bundle.phases:
            if phase.published is True:
                publishing.publish(phases[phase.slug], by)
        leak_checks.check(challenge)
    download_checks.start(challenge)
    return challenge


def _read_golds(
    bundle: schema.Bundle, source: Source, tracks: Mapping[str, Track], phases: Mapping[str, Phase]
) -> Iterator[tuple[schema.Phase, str, File]]:
    """A custom track's gold stays off the site where its path is "", and everywhere if no phase names any."""
    named = {slug for phase in bundle.phases for slug in phase.gold}
    without = {slug: "" for slug, track in tracks.items() if track.task == CUSTOM and slug not in named}
    for phase in bundle.phases:
        for slug, path in (phase.gold | ({} if bundle.boards else without)).items():
            track = _find(tracks, slug, "track")
            if not path and track.task == CUSTOM:
                yield phase, slug, versions.make_stand_in(track, phases[phase.slug], list(phases.values()))
            else:
                yield phase, slug, source.read(path)


def _check_folders(bundle: schema.Bundle, source: Source) -> None:
    """A folder goes to teams with all that it holds."""
    tests = [phase for phase in bundle.phases if phase.kind != "development"]
    hidden = [source.find(name) for phase in tests for name in phase.gold.values() if name]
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


def _check_slug(challenge: Challenge) -> None:
    if Challenge.objects.filter(slug=challenge.slug).exists():
        raise Conflict(
            f"This site already has a challenge named “{challenge.slug}”. Give the bundle another slug."
        )


def _save_challenge(challenge: Challenge, bundle: schema.Bundle, by: User | None) -> None:
    _check_slug(challenge)
    challenge.save()
    if by:
        challenge.organizers.add(by)
    audit.record(challenge, by, "Imported the challenge from a bundle")
    for page in bundle.pages:
        challenge.pages.create(**_fields(page))
    for announcement in bundle.announcements:
        challenge.announcements.create(**_fields(announcement))


def _options(section: schema.Options, task: str, bundle: schema.Bundle, store: Store) -> dict[str, Any]:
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


def _track(challenge: Challenge, spec: schema.Track, bundle: schema.Bundle, store: Store) -> Track:
    fields = _fields(spec, "downloads") | _options(spec, spec.task, bundle, store)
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


def _phase(challenge: Challenge, spec: schema.Phase) -> Phase:
    if spec.closes and spec.closes <= spec.opens:
        raise UserError(f"challenge.toml: the phase “{spec.slug}” closes before it opens.")
    if isinstance(spec.published, datetime) and spec.published > timezone.now():
        raise UserError(
            f"challenge.toml: “published” would show the results of the phase “{spec.slug}” at once, since "
            "it cannot set a time to come. Leave it out, and publish them in the panel."
        )
    fields = _fields(spec, "gold", "labels_released", "entries_released", *TEAM_LISTS)
    if spec.max_entries is None and spec.max_daily is None:
        fields["max_daily"] = DEFAULT_DAILY
    fields |= {limit: None for limit in ("max_entries", "max_daily") if fields[limit] == "unlimited"}
    fields["title"] = spec.title or spec.slug.capitalize()
    fields["published"] = spec.published if isinstance(spec.published, datetime) else None
    fields["first_published"] = spec.first_published or fields["published"]
    fields["time_zone"] = spec.time_zone or time_zones.name_offset(spec.closes or spec.opens)
    return Phase(challenge=challenge, **fields)


def _board(
    plan: GoldPlan,
    track: Track,
    phase: Phase,
    gold: File,
    spec: schema.Phase,
    bundle: schema.Bundle,
    source: Source,
    store: Store,
) -> Board:
    exported = next((b for b in bundle.boards if (b.track, b.phase) == (track.slug, phase.slug)), None)
    if exported:
        as_scored, as_split = copy(track), copy(phase)
        for name, value in _options(exported, track.task, bundle, store).items():
            setattr(as_scored, name, value)
        as_split.private_share = exported.private_share
        layout, is_shuffled = Layout.parse(source.read(exported.layout)), partial(_was_shuffled, exported)
        roles = {field.name: field.role for field in exported.fields}
        declaration = Declaration(roles, exported.header) if roles else None
        added = plan.add(
            as_scored, as_split, gold, declaration=declaration, layout=layout, is_shuffled=is_shuffled
        )
        if exported.rank_by not in ("", *dict(added.metrics)):
            raise UserError(f"challenge.toml: “{track}” has no metric “{exported.rank_by}” to rank by.")
        board, added.program, added.rank_by = added.board, exported.program, exported.rank_by
        board.track, board.phase, board.official_metric = track, phase, exported.official_metric
    else:
        board = plan.add(track, phase, gold).board
    for name in ("labels_released", "entries_released"):
        if (released := getattr(exported or spec, name)) != Release.NOBODY:
            setattr(board.test_set, name, released)
    return board


def _was_shuffled(exported: schema.Board, gold: TestSet) -> bool:
    if exported.shuffled is None:  # Format 1 shuffled all gold that has texts and no sessions.
        return "session" not in gold.items.attributes and any(gold.items.inputs)
    return exported.shuffled and can_shuffle(gold)


def _links(team: schema.Team) -> dict[str, str]:
    try:
        return {name: papers.clean_link(getattr(team, name)) for name in ("paper_url", "code_url")}
    except UserError as error:
        raise UserError(f"challenge.toml: a link of the team “{team.name}” is wrong. {error}") from error


def _community(
    challenge: Challenge, bundle: schema.Bundle, known: Mapping[str, Team], phases: Mapping[str, Phase]
) -> None:
    for milestone in bundle.milestones:
        zone = milestone.time_zone or time_zones.name_offset(milestone.at)
        challenge.milestones.create(**_fields(milestone) | {"time_zone": zone})
    for question in bundle.team_questions:
        team = _find(known, question.team, "team") if question.team else None
        challenge.team_questions.create(**_fields(question) | {"team": team})
    for phase, name in product(bundle.phases, TEAM_LISTS):
        getattr(phases[phase.slug], name).set([_find(known, team, "team") for team in getattr(phase, name)])


def _teams(challenge: Challenge, bundle: schema.Bundle) -> dict[str, Team]:
    """By name as written, with those that only an entry names."""
    numbers = Counter(team.number for team in bundle.teams if team.number)
    if numbers and numbers.most_common(1)[0][1] > 1:
        raise UserError(f"challenge.toml: two teams have the number {numbers.most_common(1)[0][0]}.")
    numbered_first = sorted(bundle.teams, key=lambda team: not team.number)
    known = {team.name: membership.add(challenge, **_fields(team) | _links(team)) for team in numbered_first}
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
    values: list[dict[Any, StoredFile]],
) -> None:
    dated = {phase.slug for phase in bundle.phases if isinstance(phase.published, datetime)}
    entered: Counter[object] = Counter()
    for spec, file, given in zip(bundle.entries, files, values, strict=True):
        if (spec.track, spec.phase) not in boards:
            raise UserError(
                f"challenge.toml: the entry {spec.file} is for the track “{spec.track}” in the phase "
                f"“{spec.phase}”, which has no gold. Check both names, and that phase's “gold”."
            )
        board = boards[spec.track, spec.phase]
        fields = _fields(spec, "team", "track", "phase", "file", "errors", "values")
        fields["received"] = spec.received or timezone.now()
        if not bundle.boards:
            # Not an export, so numbered here: workers may finish in any order.
            namesakes = (board.pk, spec.baseline or known[spec.team].pk)
            entered[str(namesakes)] += 1
            fields["number"] = spec.number if spec.number is not None else entered[str(namesakes)]
            fields["official"] = spec.phase in dated and not spec.withdrawn
        file.save()
        entry = Entry.objects.create(team=known[spec.team], board=board, file=file, **fields)
        for name, values_file in given.items():
            stored.save(entry.pk, board.current.pk, name, values_file)
        if spec.errors:
            entry.result = entry.results.create(
                gold=board.current, scorer=rescoring.SCORER, errors=spec.errors
            )
            entry.status = Entry.Status.INVALID
            entry.save(update_fields=["result", "status"])
