import pytest

from tests.support import sites


@pytest.fixture
def site(tmp_path):
    """A site in its own data folder, not yet started."""
    with sites.Site(tmp_path / "data") as made:
        yield made


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    """One demo for all tests that only read it. They belong to the xdist group "demo"."""
    with sites.Site(tmp_path_factory.mktemp("demo") / "data") as site:
        site.start("demo")
        sites.eventually(lambda: "ranks first" in site.http.get("/challenges/city-tour/main/").text)
        yield site
