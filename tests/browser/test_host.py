"""A host that is being updated, or is in trouble, in Chromium."""

import base64
import hashlib
import shutil
import time

from checks import BrowserCase
from servers import FIXTURES, SITE


def hash_of(contents):
    return base64.b64encode(hashlib.sha256(contents).digest()).decode()


def next_version():
    """The files that differ from the built site's, in the order of their upload."""
    page, module = ((SITE / name).read_bytes() for name in ("index.html", "llm-explorer-relaxed.wasm"))
    new_page, new_module = (
        page.replace(b"<html", b'<html class="new"'),
        module + b"\0\4\3new",
    )  # an empty custom section
    worker = (SITE / "service_worker.js").read_text().replace('kVersion = "', 'kVersion = "new')
    worker = worker.replace(hash_of(page), hash_of(new_page)).replace(hash_of(module), hash_of(new_module))
    return [("service_worker.js", worker.encode()), ("index.html", new_page), ("llm-explorer-relaxed.wasm", new_module)]


class Host(BrowserCase):
    def upload(self, files):
        for name, contents in files:
            (self.visit.own_files / name).write_bytes(contents)

    def edition(self):
        return self.visit.script("return document.documentElement.className")

    def update(self):
        """Gives the state in which the new version's worker ends up."""
        return self.visit.script("""
            return navigator.serviceWorker.ready.then((site) => site.update()).then(({installing, waiting}) =>
                installing ? new Promise((resolve) => installing.onstatechange = () => resolve(installing.state)) :
                             waiting?.state ?? "redundant");""")

    def test_a_first_visit_during_an_upload_keeps_nothing(self):
        visit = self.visit
        self.upload(next_version()[2:])
        visit.driver.get(visit.host.site)
        visit.until(lambda: "being updated" in visit.sentence(), "the sentence")
        self.assertFalse(visit.script("return caches.match('llm-explorer-relaxed.js').then(Boolean)"))
        self.upload(next_version())
        self.assertIn("prediction", visit.open())
        self.assertEqual(self.edition(), "new")

    def test_a_new_version_takes_over_once_it_is_whole_and_the_old_one_is_closed(self):
        visit = self.visit
        visit.open()
        self.upload(next_version()[:2])
        self.assertEqual(self.update(), "redundant")
        self.upload(next_version())
        self.assertEqual(self.update(), "installed")
        visit.reload()
        self.assertEqual(self.edition(), "")

        def edition_in_a_new_tab():
            old_tab = visit.driver.current_window_handle
            visit.driver.switch_to.new_window("tab")
            new_tab = visit.driver.current_window_handle
            visit.driver.switch_to.window(old_tab)
            visit.driver.close()
            visit.driver.switch_to.window(new_tab)
            time.sleep(1)
            visit.open()
            return self.edition()

        visit.until(lambda: edition_in_a_new_tab() == "new", "the new version")

    def test_a_kept_site_and_deck_outlast_a_host_in_trouble_but_not_their_withdrawal(self):
        visit = self.visit
        shutil.copy(FIXTURES / "deck-v1.json", visit.own_files / "talk.json")
        before = visit.open("&deck=talk.json")
        for trouble in (503, 429, 403, "page", "stalled", "silent"):
            with self.subTest(trouble):
                visit.host.trouble = trouble
                report = visit.reload()
                self.assertEqual((report["deck"], visit.text("banner", report)), (before["deck"], ""))
        visit.host.recover()
        (visit.own_files / "talk.json").unlink()
        visit.reload()
        visit.wait_for_text("banner", "is not on this site")
