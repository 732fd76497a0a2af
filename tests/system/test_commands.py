"""The commands on the server, and `submit` over a bad connection."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from tests.support import factories, sites


def dropping_proxy(site, dropped):
    """Passes requests on, but hangs up on the first upload after the site has accepted it."""

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = site.http.request(self.command, self.path, content=body, headers=dict(self.headers))
            if self.path.endswith("/entries") and not dropped:
                dropped.append(answer.status_code)
                return
            self.send_response(answer.status_code)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_POST = relay

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


def test_a_challenge_goes_from_the_command_line_to_another_site(site, tmp_path):
    bundle = factories.bundle_folder(tmp_path / "bundle")
    assert "readable zip" in site.run("import", tmp_path / "nowhere", status=1)
    site.run("import", bundle)
    assert "This site has: c" in site.run("team", "d", "Alpha", status=1)
    token = site.team("c", "Alpha")
    site.start()

    link = site.run("admin", "Boss@Example.org").splitlines()[-1]
    with httpx.Client(follow_redirects=True, trust_env=False) as boss:
        assert "Log out" in boss.get(link).text
        assert (
            boss.get(f"{site.url}/admin/leaderboard/challenge/").url.path == "/admin/leaderboard/challenge/"
        )
    assert site.http.get(link).status_code == 403

    dropped = []
    with dropping_proxy(site, dropped) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{proxy.server_port}"
        assert "1.0000" in site.run(
            "submit", "--url", url, "c", "main", bundle / "gold.txt", "--again", GOLDBOARD_TOKEN=token
        )
        proxy.shutdown()
    assert dropped == [202]
    assert site.get("challenges/c/tracks/main/entries", token)["count"] == 1

    site.run("export", "c", tmp_path / "out.zip")
    before = site.get("challenges/c/tracks/main/leaderboard")["rows"]
    site.kill()
    with sites.Site(tmp_path / "second") as second:
        second.run("import", tmp_path / "out.zip")
        second.start()
        after = sites.eventually(lambda: second.get("challenges/c/tracks/main/leaderboard")["rows"])
    assert [(row["team"], row["metrics"]) for row in after] == [
        (row["team"], row["metrics"]) for row in before
    ]
