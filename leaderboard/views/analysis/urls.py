from django.urls import include, path

from leaderboard.views.analysis import pages, reports

report_routes = [
    path("", reports.start, name="report-start"),
    path("<job>/", reports.report, name="report"),
    path("<job>/report.zip", reports.download_file, name="report-file"),
    path("<job>/cancel/", reports.cancel, name="report-cancel"),
]

track_routes = [
    path("compare/", pages.collection, {"title": "compare"}, name="compare"),
    path("ensembles/", pages.collection, {"title": "ensembles"}, name="ensembles"),
    path("analyses/", pages.index, name="analyses"),
    path("analyses/<slug:name>/", pages.analysis, name="analysis"),
    path("analyses/<slug:name>.<slug:kind>", pages.download_file, name="analysis-file"),
    path("analyses/<slug:name>/start/", pages.start, name="analysis-start"),
    path("analyses/<slug:name>/cancel/", pages.cancel, name="analysis-cancel"),
]

urlpatterns = [path("-/reports/", include(report_routes)), path("<track>/", include(track_routes))]
