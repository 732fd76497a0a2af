"""What commands on the server share: Django, set up over a migrated data folder."""

import os

from leaderboard import folder


def prepare() -> None:
    import django
    from django.core.management import call_command

    os.environ["DJANGO_SETTINGS_MODULE"] = "leaderboard.settings"
    django.setup()
    with folder.locked("migrate"):
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
