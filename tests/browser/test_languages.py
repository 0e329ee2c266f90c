"""Translations, and a lecturer's own words, in Chromium."""

import gzip
import json

from checks import BrowserCase
from servers import SITE
from visit import Visit


class Languages(BrowserCase):
    def setUp(self):
        self.visit = Visit(arguments=["--accept-lang=de-DE,es-MX,en"])
        self.addCleanup(self.visit.close)

    def test_the_system_chooses_a_menu_or_a_link_overrides_and_a_visit_fetches_little(self):
        visit = self.visit
        self.assertEqual(visit.text("tab-guide", visit.open()), "Aprender")
        visit.until(lambda: visit.script("return document.documentElement.lang") == "es", "the page's language")
        fetched = {path.split("?")[0].rpartition("/")[2] or "index.html" for path in visit.host.requests}
        fetched = {name for name in fetched if (SITE / name).is_file()}
        self.assertEqual(
            {name for name in fetched if name.endswith(".wasm") or "words-" in name},
            {"llm-explorer-relaxed.wasm", "words-es.json"},
        )
        self.assertLess(sum(len(gzip.compress((SITE / name).read_bytes(), 6)) for name in fetched), 4.5e6)

        self.assertEqual(visit.text("tab-guide", visit.open("&language=zh")), "学习")
        visit.click("menu")
        visit.menu_item("English").click()
        visit.wait_for_text("tab-guide", "Learn")
        visit.host.stop()
        self.assertEqual(visit.text("tab-guide", visit.reload()), "Learn")
        visit.click("menu")
        visit.menu_item("中文").click()
        visit.wait_for_text("tab-guide", "学习")

    def test_a_lesson_folder_beside_the_site(self):
        visit = self.visit
        (visit.own_files / "settings.json").write_text(json.dumps({"lesson": "our words"}))
        visit.open()
        visit.wait_for_text("banner", "has no lesson files")
        (visit.own_files / "settings.json").write_text(json.dumps({"lesson": "ours"}))
        (visit.own_files / "ours").mkdir()
        (visit.own_files / "ours/path.txt").write_text("tab: <Lernen>\r\n", encoding="utf-8-sig")
        report = visit.open()
        self.assertEqual((visit.text("tab-guide", report), visit.text("tab-explore", report)), ("<Lernen>", "Explore"))
        (visit.own_files / "ours/window.txt").write_text("\nmenue: Mehr\n")
        visit.open()
        visit.wait_for_text("banner", "window.txt, line 2")
