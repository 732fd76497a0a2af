"""The Django admin.

Whatever scores or secrecy depend on is read-only here: the panel checks those changes.
"""

from typing import Any

from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db.models import Model
from django.http import HttpRequest

from leaderboard import models
from leaderboard.services import boards

admin.site.site_header = admin.site.site_title = "Goldboard administration"
# The admin's own form would skip login throttling and two-factor authentication.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
admin.site.unregister(Group)


class GuardedAdmin(admin.ModelAdmin):
    editable: tuple[str, ...] = ()
    exclude = ("password", "groups", "user_permissions")

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> list[str]:
        names = [field.name for field in self.opts.fields]
        return [name for name in names if name not in (*self.editable, *self.exclude)]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return bool(self.editable) and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not isinstance(obj, models.User):
            owner = obj.team if isinstance(obj, models.Entry) else obj
            boards.invalidate_and_refresh(
                boards.for_challenge(owner if isinstance(owner, models.Challenge) else owner.challenge)
            )


def _register(
    model: type[Model], shown: str, editable: str = "", search: str = "", filters: str = ""
) -> None:
    admin.site.register(
        model,
        GuardedAdmin,
        list_display=shown.split(),
        editable=tuple(editable.split()),
        search_fields=search.split(),
        list_filter=filters.split(),
    )


_register(
    models.User,
    "email is_active is_superuser may_create_challenges last_login",
    editable="is_active is_superuser may_create_challenges",
    search="email",
)
_register(
    models.Challenge,
    "title slug draft anonymous registration",
    editable="title summary description rules draft anonymous registration max_team_size",
    search="title slug",
)
_register(
    models.Track, "title challenge task rank_by", editable="title description retired", filters="challenge"
)
_register(
    models.Phase,
    "title challenge opens closes scores",
    editable="title max_entries max_daily",
    filters="challenge",
)
_register(
    models.Team,
    "name challenge status",
    editable="status reason revealed",
    search="name",
    filters="challenge status",
)
_register(
    models.Entry,
    "public_id team board status received",
    editable="name description",
    search="public_id",
    filters="status",
)
_register(models.Gold, "board number task created")
_register(models.Job, "kind key state attempt created", filters="state queue")
_register(models.AuditRecord, "created challenge user action", filters="challenge")
