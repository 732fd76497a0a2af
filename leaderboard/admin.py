"""The Django admin, for looking at the site's rows.

A change made here would skip the panel's checks and its log. So all is read-only, except for closing an
account and taking away its administrator's rights, which the panel does not do.
"""

from allauth.account.decorators import secure_admin_login
from django.apps import apps
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest

from leaderboard import models

admin.site.site_header = admin.site.site_title = "Goldboard administration"
# The admin's own form would skip login throttling and two-factor authentication.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]
# Other apps' pages would let an address be marked as verified, or a login be attached to any account.
admin.site.unregister(list(filter(admin.site.is_registered, apps.get_models())))


class ReadOnlyAdmin(admin.ModelAdmin):
    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


@admin.register(models.User)
class UserAdmin(ReadOnlyAdmin):
    fields = list_display = ("email", "is_active", "is_superuser", "may_create_challenges", "last_login")
    search_fields = ("email",)

    def get_readonly_fields(self, request: HttpRequest, obj: models.User | None = None) -> list[str]:
        """Only `goldboard admin` makes an administrator, since it sees to an address that is unproven."""
        editable = {"is_active", "is_superuser"} if obj and obj.is_superuser else {"is_active"}
        return [name for name in self.fields if name not in editable]

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.is_superuser


def _register(model: type[Model], shown: str, search: str = "", filters: str = "") -> None:
    admin.site.register(
        model,
        ReadOnlyAdmin,
        list_display=shown.split(),
        search_fields=search.split(),
        list_filter=filters.split(),
    )


_register(models.Challenge, "title slug draft anonymous registration", search="title slug")
_register(models.Track, "title challenge task rank_by", filters="challenge")
_register(models.Phase, "title challenge opens closes scores", filters="challenge")
_register(models.Team, "name challenge status", search="name", filters="challenge status")
_register(models.Entry, "public_id team board status received", search="public_id", filters="status")
_register(models.Gold, "board number task created")
_register(models.Job, "kind key state attempt created", filters="state queue")
_register(models.AuditRecord, "created challenge user action", filters="challenge")
