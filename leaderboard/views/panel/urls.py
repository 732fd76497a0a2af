from django.urls import URLPattern, URLResolver, include, path

from leaderboard.views.panel import (
    archive,
    challenge,
    entries,
    gold,
    gold_upload,
    jobs,
    milestones,
    overall,
    pages,
    questions,
    ratings,
    results,
    scorers,
    setup,
    site,
    teams,
)
from leaderboard.views.panel.double_clicks import once

setup_routes: list[URLPattern | URLResolver] = [
    path("", setup.setup, name="panel-setup"),
    path("new-track/", setup.new_track, name="panel-new-track"),
    path("tracks/<track>/", setup.track, name="panel-track"),
    path("tracks/<track>/delete/", setup.delete_track, name="panel-delete-track"),
    path("tracks/<track>/downloads/<sha256>/", setup.confirm_download, name="panel-confirm-download"),
    path("", include(overall)),
    path("new-phase/", setup.new_phase, name="panel-new-phase"),
    path("phases/<phase>/", setup.phase, name="panel-phase"),
    path("phases/<phase>/delete/", setup.delete_phase, name="panel-delete-phase"),
    path("gold/<track>/<phase>/", gold_upload.upload, name="panel-gold"),
    path("gold/<track>/<phase>/delete/", gold.delete, name="panel-delete-gold"),
    path("gold/<track>/<phase>/<int:number>/", gold.version, name="panel-version"),
    path("gold/<track>/<phase>/<int:number>/switch/", gold.switch, name="panel-switch"),
    path("gold/<track>/<phase>/<int:number>/files/<key>/", gold.download_file, name="panel-gold-file"),
]

team_routes = [
    path("", teams.teams, name="panel-teams"),
    path("roster.csv", teams.teams_csv, name="panel-teams-csv"),
    path("decide/", teams.decide, name="panel-decide"),
    path("new/", teams.new_team, name="panel-new-team"),
    path("mail/", teams.mail, name="panel-mail"),
    path("<team>/", teams.team, name="panel-team"),
    path("<team>/view-as/", challenge.view_as, name="panel-view-as-team"),
    path("<team>/delete/", teams.delete, name="panel-delete-team"),
    path("<team>/grants/<int:number>/revoke/", teams.revoke_grant, name="panel-revoke-grant"),
    path("<team>/members/<int:user_id>/remove/", teams.remove_member, name="panel-remove-member"),
]

entry_routes = [
    path("", entries.entry_list, name="panel-entries"),
    path("new/", entries.new_entry, name="panel-new-entry"),
    path("baseline/<track>/<phase>/", entries.start_baseline, name="panel-baseline"),
    path("<entry>/", entries.entry, name="panel-entry"),
    path("<entry>/move/", entries.move, name="panel-move"),
    path("<entry>/withdraw/", entries.withdraw, name="panel-withdraw"),
    path("<entry>/choose/", entries.choose, name="panel-choose"),
    path("<entry>/restore/", entries.restore, name="panel-restore"),
    path("<entry>/delete/", entries.delete, name="panel-delete-entry"),
]

result_routes: list[URLPattern | URLResolver] = [
    path("", results.results, name="panel-results"),
    path("publish/<phase>/", results.publish, name="panel-publish"),
    path("retract/<phase>/", results.retract, name="panel-retract"),
    path("reopen/<phase>/", results.reopen, name="panel-reopen"),
    path("release/<track>/<phase>/", results.release, name="panel-release"),
    path("export/", results.start_export, name="panel-export"),
    path("export/<job>/", results.download_export, name="panel-export-file"),
    path("archive/", include(archive)),
]

text_routes = [
    path("", pages.pages, name="panel-pages"),
    path("new/", pages.page, name="panel-new-page"),
    path("edit/<slug>/", pages.page, name="panel-page"),
    path("delete/<slug>/", pages.delete_page, name="panel-delete-page"),
    path("announcements/new/", pages.announcement, name="panel-announce"),
    path("announcements/<int:number>/", pages.announcement, name="panel-announcement"),
    path("announcements/<int:number>/delete/", pages.delete_announcement, name="panel-delete-announcement"),
    path("dates/new/", milestones.milestone, name="panel-new-milestone"),
    path("dates/<milestone>/", milestones.milestone, name="panel-milestone"),
    path("dates/<milestone>/delete/", milestones.delete, name="panel-delete-milestone"),
]

challenge_routes: list[URLPattern | URLResolver] = [
    path("", challenge.home, name="panel-home"),
    path("setup/", include(setup_routes)),
    path("teams/", include(team_routes)),
    path("entries/", include(entry_routes)),
    path("ratings/", include(ratings)),
    path("results/", include(result_routes)),
    path("pages/", include(text_routes)),
    path("questions/", questions.question_list, name="panel-questions"),
    path("questions/<question>/", questions.question, name="panel-question"),
    path("questions/<question>/remove/", questions.remove, name="panel-remove-question"),
    path("settings/", challenge.settings, name="panel-settings"),
    path("settings/visibility/", challenge.visibility, name="panel-visibility"),
    path("settings/delete/", challenge.delete, name="panel-delete"),
    path("organizers/", challenge.organizer_list, name="panel-organizers"),
    path("organizers/<int:user_id>/remove/", challenge.remove_organizer, name="panel-remove-organizer"),
    path("organizers/<invitation>/revoke/", challenge.revoke_invitation, name="panel-revoke-invitation"),
    path("scorers/", include(scorers)),
    path("queue/", jobs.queue, name="panel-queue"),
    path("queue/<job>/retry/", jobs.retry, name="panel-retry"),
    path("queue/<job>/cancel/", jobs.cancel, name="panel-cancel"),
    path("log/", challenge.log, name="panel-log"),
    path("log/log.csv", challenge.log_csv, name="panel-log-csv"),
    path("view-as/", challenge.view_as, name="panel-view-as"),
    path("view-as/stop/", challenge.stop_viewing, name="panel-stop-viewing"),
]

# Under "-", which no challenge can be called.
urlpatterns = [
    path("-/new/", once(site.new), name="panel-new"),
    path("-/people/", once(site.people), name="panel-people"),
    path("-/invitations/<invitation>/", once(site.invitation), name="panel-invitation"),
    path("<challenge>/", include(challenge_routes)),
]
