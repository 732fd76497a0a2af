"""An organizer who fills in the panel's forms as a browser would."""

from html.parser import HTMLParser

from django.contrib.messages import get_messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from tests.support import factories

CSV = b"text,category\n" + b"".join(b"query number %d,intent%d\n" % (n, n // 10) for n in range(40))


class _Controls(HTMLParser):
    """What the controls of a page's forms would send if nobody touched them."""

    def __init__(self, html):
        super().__init__()
        self.values, self.select, self.textarea = {}, None, None
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name = None if "disabled" in attrs else attrs.get("name")
        if tag == "select":
            self.select = name
        elif tag == "option" and self.select and (self.select not in self.values or "selected" in attrs):
            self.values[self.select] = attrs["value"] or ""
        elif tag == "textarea":
            self.textarea = name
        elif tag == "input" and name and attrs.get("type") != "file":
            if attrs.get("type") not in ("checkbox", "radio"):
                self.values[name] = attrs.get("value") or ""
            elif "checked" in attrs:
                self.values.setdefault(name, []).append(attrs.get("value", "on"))

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        self.textarea = None


def upload(data, name="file.txt"):
    return SimpleUploadedFile(name, data)


class Desk:
    def __init__(self, challenge, email="organizer@example.org"):
        self.challenge = challenge
        self.user = factories.organizer(challenge, email)
        self.web = factories.logged_in(self.user)

    def url(self, route, *names):
        return reverse(f"panel-{route}", args=[self.challenge.slug, *names])

    def get(self, route, *names, **query):
        response = self.web.get(self.url(route, *names), query)
        assert response.status_code == 200
        return response

    def read(self, route, *names, **query):
        return self.get(route, *names, **query).text

    def press(self, route, *names, **data):
        """Returns what the organizer is told."""
        return self._told(self.web.post(self.url(route, *names), data))

    def fill(self, route, *names, **changes):
        """Open a form, change some of it and send it. Returns the message, or the form's errors."""
        return self.press(route, *names, **_Controls(self.read(route, *names)).values | changes)

    def _told(self, response):
        if response.status_code == 200:
            return " ".join(error for errors in response.context["form"].errors.values() for error in errors)
        if response.status_code != 302:
            return response.context["message"]
        self.web.cookies.pop("messages", None)
        return " ".join(map(str, get_messages(response.wsgi_request)))

    def log(self):
        return "\n".join(self.challenge.audit.filter(user=self.user).values_list("action", flat=True))
