from django.contrib import admin
from django.urls import URLPattern, URLResolver, include, path

from leaderboard import tasks  # noqa: F401  The panel names and retries jobs of every kind.
from leaderboard.api import api
from leaderboard.server import wheel
from leaderboard.services.teams.accounts import LINK_PATH
from leaderboard.views import (
    accounts,
    boards,
    challenges,
    entries,
    get_started,
    mail_settings,
    monitoring,
    papers,
    questions,
    site,
    teams,
    timeline,
    uploads,
)

# Under "-", which no track can be called.
challenge_routes: list[URLPattern | URLResolver] = [
    path("pages/<slug>/", challenges.text_page, name="page"),
    path("overall/", include("leaderboard.views.overall")),
    path("rules/", challenges.rules, name="rules"),
    path("dates/", timeline.dates, name="timeline"),
    path("dates.ics", timeline.calendar, name="calendar"),
    path("questions/", questions.question_list, name="questions"),
    path("team/paper/", papers.links, name="paper"),
    path("join/<invitation>/", teams.join, name="join"),
    path("team/", teams.team, name="team"),
    path("team/accept/", teams.accept_rules, name="accept-rules"),
    path("team/invitation/", teams.renew_invitation, name="renew-invitation"),
    path("team/leave/", teams.leave, name="leave"),
    path("team/reveal/", teams.reveal, name="reveal"),
    path("team/tokens/", teams.issue_token, name="issue-token"),
    path("team/tokens/<token>/revoke/", teams.revoke_token, name="revoke-token"),
]

track_routes = [
    path("", boards.board, name="board"),
    path("board.<kind>", boards.export, name="board-export"),
    path("start/", get_started.start, name="start"),
    path("start.zip", get_started.kit, name="kit"),
    path("files/<key>/", get_started.download_file, name="file"),
    path("upload/", uploads.upload, name="upload"),
    path("checks/<job>/", uploads.check, name="check"),
]

entry_routes = [
    path("", entries.entry, name="entry"),
    path("file/", entries.download_file, name="entry-file"),
    path("describe/", entries.describe, name="describe"),
    path("choose/", entries.choose, name="choose"),
    path("withdraw/", entries.withdraw, name="withdraw"),
]

urlpatterns = [
    path("", site.home, name="home"),
    path("healthz", site.health, name="health"),
    path("readyz", monitoring.ready, name="ready"),
    path("metrics", monitoring.metrics, name="metrics"),
    path("assets/plotly-<version>.js", site.plotly, name="plotly"),
    path(wheel.PATH, get_started.package),
    path("challenges/<challenge>/", challenges.overview, name="challenge"),
    path("challenges/<challenge>/-/", include(challenge_routes)),
    path("challenges/<challenge>/<track>/", include(track_routes)),
    path("challenges/<challenge>/", include("leaderboard.views.analysis.urls")),
    path("entries/<entry>/", include(entry_routes)),
    path("", include("leaderboard.views.runs")),
    path("api/v1/", api.urls),
    path(f"{LINK_PATH}/<int:user_id>/<token>/", site.login_link),
    path("accounts/email/", accounts.address),
    path("accounts/mail/", mail_settings.own, name="mail-settings"),
    path("accounts/mail/<token>/", mail_settings.by_link, name="mail-link"),
    path("accounts/password/reset/", accounts.reset_password),
    path("accounts/", include("allauth.urls")),
    path("panel/", include("leaderboard.views.panel.urls")),
    path("admin/", admin.site.urls),
]
