"""A bundle in."""

from collections import Counter
from functools import cache
from itertools import product

from django.db import transaction

from leaderboard.models import Challenge, Download, StoredFile, User
from leaderboard.server import storage_lock
from leaderboard.services import audit
from leaderboard.services.access import leak_checks
from leaderboard.services.bundles import format_1, overall, schema
from leaderboard.services.bundles.boards import add_board, check_shown_metrics, read_golds
from leaderboard.services.bundles.community import save_community
from leaderboard.services.bundles.entries import save_entries, store_files
from leaderboard.services.bundles.parsing import parse
from leaderboard.services.bundles.phases import make_phase
from leaderboard.services.bundles.sections import get_fields
from leaderboard.services.bundles.source import Source
from leaderboard.services.bundles.teams import save_grants, save_teams
from leaderboard.services.bundles.tracks import make_track
from leaderboard.services.challenges.gold_plan import GoldPlan
from leaderboard.services.challenges.tracks import propose_metric, record_acceptance
from leaderboard.services.editing import save_with_files
from leaderboard.services.errors import Conflict, UserError
from leaderboard.services.gold import download_checks
from leaderboard.services.results import evaluation, publishing


@storage_lock.shared()
def load(source: Source, by: User | None = None, *, draft: bool = False, slug: str = "") -> Challenge:
    """Make a challenge and queue its entries, or make nothing."""
    bundle = parse(source.manifest())
    for section in ("tracks", "phases", "pages"):
        for repeated, times in Counter(item.slug for item in getattr(bundle, section)).items():
            if times > 1:
                raise UserError(f"challenge.toml: {times} of the {section} have the slug “{repeated}”.")
    _check_folders(bundle, source)
    format_1.rename_metrics(bundle, source)
    bundle.registration = bundle.registration or ("open" if bundle.format in (1, None) else "approval")
    # All that takes time comes before the transaction, during which uploads to a one-machine site wait.
    own = {name: getattr(bundle, name) for name in schema.Challenge.__struct_fields__}
    challenge = Challenge(**own | {"slug": slug or bundle.slug, "draft": draft})
    _check_slug(challenge)
    store = cache(lambda path: StoredFile.write(source.read(path)))
    tracks = {track.slug: make_track(challenge, track, bundle, store) for track in bundle.tracks}
    downloads = [(tracks[track.slug], store(path)) for track in bundle.tracks for path in track.downloads]
    phases = {phase.slug: make_phase(challenge, phase, bundle) for phase in bundle.phases}
    plan = GoldPlan(challenge)
    golds = read_golds(bundle, source, tracks, phases)
    boards = {
        (track, phase.slug): add_board(
            plan, tracks[track], phases[phase.slug], gold, phase, bundle, source, store
        )
        for phase, track, gold in golds
    }
    for track in tracks.values() if not bundle.boards else ():
        check_shown_metrics(track, plan.added)
    for track in (tracks[spec.slug] for spec in bundle.tracks if not spec.rank_by):
        if (added := [gold for gold in plan.added if gold.board.track is track]) and track.format > 1:
            track.rank_by = propose_metric(track, added)
    files = [store_files(entry, source) for entry in bundle.entries]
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
        overall.load(challenge, bundle.overall, tracks, by)
        known = save_teams(challenge, bundle)
        save_grants(bundle, known, tracks, phases)
        save_community(challenge, bundle, known, phases)
        save_entries(bundle, known, boards, files)
        evaluation.enqueue_all(challenge)
        for phase in bundle.phases:
            if phase.published is True:
                publishing.publish(phases[phase.slug], by)
        leak_checks.check(challenge)
    download_checks.start(challenge)
    return challenge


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
        challenge.pages.create(**get_fields(page))
    for announcement in bundle.announcements:
        challenge.announcements.create(**get_fields(announcement))
