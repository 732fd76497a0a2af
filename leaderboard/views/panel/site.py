"""Pages that come before a challenge's panel: making one, joining its organizers, and the site's people."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from leaderboard.models import User
from leaderboard.services.challenges import configuration, organizers
from leaderboard.services.codabench.importing import import_bundle
from leaderboard.services.errors import Forbidden
from leaderboard.services.teams import accounts
from leaderboard.views.base import paged, user_of
from leaderboard.views.panel.base import bound, saved
from leaderboard.views.panel.forms.challenges import ImportForm, NewChallengeForm


@login_required
def new(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if not (user and user.creates_challenges):
        raise Forbidden("Ask an administrator of this site to let you create challenges.")
    importing = "import" in request.POST
    form = NewChallengeForm() if importing else bound(request, NewChallengeForm)
    import_form = bound(request, ImportForm) if importing else ImportForm()

    def create() -> tuple[str, str]:
        made = configuration.create(form.cleaned_data, user)
        return "Your challenge is a draft, which only organizers see.", reverse(
            "panel-home", args=[made.slug]
        )

    def import_draft() -> tuple[str, str]:
        data = import_form.cleaned_data
        imported = import_bundle(data["bundle"], user, draft=True, slug=data["slug"])
        message = "The bundle is imported as a draft. Check its settings."
        if imported.summary:
            message += f" The log keeps this summary.\n\n{imported.summary}"
        return message, reverse("panel-home", args=[imported.challenge.slug])

    return (
        saved(request, form, create)
        or saved(request, import_form, import_draft)
        or render(request, "panel/new.html", {"form": form, "import_form": import_form})
    )


@login_required
def invitation(request: HttpRequest, invitation: str) -> HttpResponse:
    found = organizers.list_invitations().filter(secret=invitation).first()
    if found is None:
        raise Forbidden("This invitation was used already, or has expired. Ask for a new one.")
    if request.method == "POST" and (user := user_of(request)):
        organizers.accept(found, user)
        messages.success(request, "You are now an organizer.")
        return redirect("panel-home", found.challenge.slug)
    return render(request, "panel/invitation.html", {"invitation": found})


def people(request: HttpRequest) -> HttpResponse:
    if not request.user.is_superuser:
        raise Http404
    context = {}
    if request.method == "POST":
        person = get_object_or_404(User, email=request.POST.get("person", "").replace("\0", ""))
        if (wish := request.POST.get("do")) != "reset":
            messages.success(request, _change(person, wish))
            return redirect(request.get_full_path())
        context = {"person": person, "reset_link": accounts.reset_link(person)}
    rows = paged(request, accounts.list_people(request.GET.get("search", "").strip()))
    response = render(request, "panel/people.html", {"rows": rows, **context})
    response["Cache-Control"] = "no-store"
    return response


def _change(person: User, wish: str | None) -> str:
    if wish == "second-factor":
        accounts.remove_second_factor(person)
        return f"{person} now logs in without a second factor."
    accounts.allow_creating(person, wish == "allow")
    return f"{person} may {'now' if wish == 'allow' else 'no longer'} create challenges."
