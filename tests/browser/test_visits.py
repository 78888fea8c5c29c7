"""An upload is served to its own visit alone, and is gone with it."""

import gzip
import json
import os
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.driving import canvas, open_page, upload
from tests.browser.test_own_data import use
from tests.samples import save, tables
from tests.waiting import until

HEADER = "rcp-visit"


def payloads_fetched_by(tab):
    """Fills with each payload's address, and the secret that it was fetched with."""
    fetched = {}

    def note(request):
        if "/payloads/" in request.url:
            fetched[request.url] = request.headers[HEADER]

    tab.on("request", note)
    return fetched


def test_an_upload_is_served_to_its_own_visit_and_is_gone_with_it(page, context, tmp_path):
    def get(address, secret=""):
        return context.request.get(address, headers={HEADER: secret} if secret else {})

    def copies():
        return set(Path(os.environ["RCP_CACHE_DIR"], "graphs").glob("*.npz"))

    others = payloads_fetched_by(page)
    page.goto("graph")
    expect(canvas(page)).to_be_visible()
    before, tab = copies(), context.new_page()
    fetched = payloads_fetched_by(tab)
    nodes, edges = tables(count=130)
    tab.goto("data?epochs=20&corrector-epochs=20")
    upload(tab, "tables", save(tmp_path, nodes=nodes, edges=edges))
    use(tab)
    open_page(tab, "Graph")
    expect(canvas(tab)).to_be_visible()
    open_page(tab, "Export")
    with tab.expect_download() as started:
        tab.get_by_role("button", name="Sets as CSV").first.click()
    started.value.path()

    (secret,), (other_secret,) = set(fetched.values()), set(others.values())
    contents = [json.loads(gzip.decompress(get(address, secret).body())) for address in fetched]
    assert [one["ids"] for one in contents if "ids" in one] == [nodes["id"].tolist()]
    for address in fetched:
        assert [get(address, one).status for one in ("", other_secret)] == [404, 404]
    assert get(started.value.url).ok
    assert len(copies() - before) == 1

    tab.close()
    until(lambda: copies() == before)
    until(lambda: get(started.value.url).status == 404)
    assert {get(address, secret).status for address in fetched} == {404}
    assert all(get(address, other_secret).ok for address in others)
