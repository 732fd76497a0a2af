import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.template.loader import get_template
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "leaderboard.settings")
application = get_wsgi_application()

# Load the views and the boards' templates now, before the server forks, so that no request waits for them.
reverse("home")
_templates = settings.CODE / "templates"
for _pattern in ("*.html", "parts/*.html", "tracks/*.html"):
    for _path in _templates.glob(_pattern):
        get_template(str(_path.relative_to(_templates)))
