"""Pretrained models and links, in Chromium."""

import json
import shutil

from checks import TINY, BrowserCase
from selenium.webdriver.common.keys import Keys


class Models(BrowserCase):
    def setUp(self):
        super().setUp()
        self.hub = self.visit.hub
        self.hub.offer("acme/tiny", TINY)

    def publish_deck_of(self, source):
        scene = {"model": {"source": source}, "text": "hello", "step": 4}
        deck = {"format": "llm-explorer-deck", "format_version": 1, "scenes": [{"scene": scene}]}
        (self.visit.own_files / "talk.json").write_text(json.dumps(deck))

    def test_a_download_that_is_damaged_cancelled_and_cut_ends_whole_and_stays(self):
        visit = self.visit
        visit.open()
        self.assertEqual(self.hub.requests, [])
        self.hub.faults = ["damaged", "stalled", "cut"]
        self.hub.busy = 1
        self.ask_for_tiny_model()
        self.assertEqual(self.hub.starts, [])
        visit.click("banner/download")
        self.assertEqual(visit.wait_for_text("banner", "its checksum is wrong")["model"], "sandbox")

        visit.choose_model("acme/tiny")
        visit.wait_for_text("banner", "Downloading model.safetensors", busy=True)
        visit.click("banner/cancel")
        visit.wait(lambda report: "banner/cancel" not in report["controls"])

        visit.reload()
        self.ask_for_tiny_model()
        visit.click("banner/download")
        report = self.check_tiny_model()
        size = (TINY / "model.safetensors").stat().st_size
        self.assertEqual(self.hub.starts, [0, 0, size // 2, size * 3 // 4])
        self.check_reload_offline(report)

    def test_a_model_that_cannot_fit_or_is_not_there_is_refused(self):
        visit = self.visit
        next(file for file in self.hub.listings["acme/tiny"] if "lfs" in file)["size"] = 5_000_000_000
        visit.open()
        visit.choose_model("acme/tiny")
        visit.wait_for_text("banner", "needs 5.0 GB of memory")
        self.assertEqual(self.hub.starts, [])
        visit.choose_model("acme/misspelt")
        visit.wait_for_text("banner", "Check the spelling")

    def test_a_link_to_a_model_beside_the_site_asks_first_and_needs_no_hub(self):
        visit = self.visit
        shutil.copytree(TINY, visit.own_files / "models/ours")
        link = '#model={"source":"ours"}&text=hello&step=4&v=1'
        visit.open(fragment=link)
        visit.wait_for_text("banner", "is not in this browser")
        self.assertEqual([path for path in visit.host.requests if "models" in path], [])
        visit.click("banner/look-up")
        visit.wait_for_text("banner", "is a download of 1 MB")
        visit.click("banner/download")
        visit.wait(lambda report: "prediction" in report)
        self.check_tiny_model("ours")
        self.assertIn("prediction", visit.open(fragment=link))
        self.publish_deck_of("./models/ours")
        self.assertIn("prediction", visit.open("&deck=talk.json"))
        self.assertEqual(self.hub.requests, [])

        visit.open(fragment=link)
        visit.click("model")
        visit.field()
        visit.choose_by_arrows("Remove the downloaded models")
        visit.click("confirm/remove")
        visit.wait_for_text("banner", "are removed")
        visit.reload()
        visit.wait_for_text("banner", "is not in this browser")

    def test_a_chat_reads_what_the_desktop_reads_and_a_template_without_end_is_refused(self):
        visit = self.visit
        templates = {
            "chat": "{{ messages[-1].content[:4] }}?",
            "loop": "{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}",
        }
        for name, template in templates.items():
            folder = shutil.copytree(TINY, visit.folder / name)
            (folder / "chat_template.jinja").write_text(template)
            self.hub.offer(f"acme/{name}", folder)
        visit.open()
        visit.choose_model("acme/chat")
        visit.click("banner/download")
        visit.click("chat/box")
        visit.field().send_keys("the cat", Keys.ENTER)
        report = visit.wait(lambda report: report["text"] == "the cat" and "reply/now/token0" in report["texts"])
        expected = visit.desktop_report("--model", visit.folder / "chat", "--chat", "--text", "the cat")
        self.assert_same_prediction(report, expected)
        self.assertEqual(visit.text("reply/now", report), visit.text("reply/now", expected))

        visit.choose_model("acme/loop")
        visit.click("banner/download")
        visit.wait_for_text("banner", "too deeply")

    def test_a_decks_model_is_fetched_at_its_scene(self):
        visit = self.visit
        self.publish_deck_of("acme/tiny")
        visit.open("&deck=talk.json")
        self.assertEqual(self.hub.requests, [])
        visit.click("banner/look-up")
        visit.click("banner/download")
        visit.wait(lambda report: "prediction" in report and not visit.text("banner", report))

    def test_a_window_without_storage_runs_a_small_model_and_refuses_a_large_one(self):
        visit = self.visit
        source = "StorageManager.prototype.getDirectory = () => Promise.reject(new Error())"
        visit.driver.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": source})
        self.hub.offer("acme/large", TINY)
        next(file for file in self.hub.listings["acme/large"] if "lfs" in file)["size"] = 300_000_000
        visit.open()
        visit.wait_for_text("banner", "may keep nothing")
        visit.choose_model("acme/large")
        visit.wait_for_text("banner", "there is room for 100 MB")
        self.ask_for_tiny_model()
        visit.click("banner/download")
        self.check_tiny_model()

    def test_links(self):
        visit = self.visit
        self.check_link_from_desktop()
        visit.keys("t")
        self.assertIn("<b>", visit.field().get_attribute("value"))
        visit.keys(Keys.ENTER)
        self.assertEqual(
            visit.script("return [...document.querySelectorAll('b')].filter((b) => /&%#/.test(b.textContent))"), []
        )

        visit.script("location.hash = 'text=the+keys&step=3&gains={\"0.0\":2}&v=1'")
        visit.wait(lambda report: report["step"] == 3 and report["gains"] == {"0.0": 2})
        visit.click("menu")
        visit.choose_by_arrows("Copy a link")
        visit.wait_for_text("banner", "on the clipboard")
        link = visit.clipboard()
        self.assertRegex(link, "^" + visit.host.site + "#text=the%20keys&step=3&.*&v=1$")

        visit.open(fragment=link.removeprefix(visit.host.site)[:-6])
        visit.wait_for_text("banner", "The link is not whole")
        visit.open(f"&deck={self.hub.address}/talk.json")
        visit.wait_for_text("banner", "is not a .json file of this site")
        visit.open(fragment='#model={"source":"openai-community/gpt2"}&text=hello&step=4&v=1')
        visit.wait_for_text("banner", "GPT-2 is a download of 548 MB")
        self.assertEqual(self.hub.requests, [])
