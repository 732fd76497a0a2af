import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
application = get_wsgi_application()

# Import the views now, before the server forks, so that no request waits for them.
get_resolver().url_patterns  # noqa: B018
