"""What is expected of any page, in Chromium."""

import json
import struct
import time
import xml.etree.ElementTree as ElementTree

from checks import BrowserCase
from selenium.webdriver.common.keys import Keys
from servers import FIXTURES


class Page(BrowserCase):
    def command(self, name, **arguments):
        return self.visit.driver.execute_cdp_cmd(name, arguments)

    def test_a_tablet_is_sharp_and_takes_fingers(self):
        visit = self.visit
        visit.open()
        self.command("Emulation.setDeviceMetricsOverride", width=1024, height=768, deviceScaleFactor=2, mobile=True)
        visit.wait(lambda report: report["controls"]["menu"][0] > 1900)
        visit.until(lambda: visit.script("return [canvas.width, canvas.height]") == [2048, 1536], "the canvas's size")
        visit.drag("gain1", 0.0, kind="touch")
        visit.wait(lambda report: report["gains"] == {"0.1": 0})

        visit.edit_shipped_deck("The transformer in 45 minutes")
        row = visit.place("deck/scene6")
        visit.stroke(row, (row[0], row[1] - 30), (row[0], row[1] - 80), kind="touch")
        visit.until(lambda: visit.place("deck/scene6")[1] < row[1] - 40, "the list to scroll")
        self.assertEqual(visit.report()["deck"]["scene"], 1)

        visit.open(fragment="#text=after+the+rain&map={}&v=1")
        for kind, apart in [("touchStart", 40), ("touchMove", 50), ("touchMove", 100), ("touchEnd", 0)]:
            fingers = [{"x": 400 - apart, "y": 160, "id": 1}, {"x": 400 + apart, "y": 160, "id": 2}] if apart else []
            self.command("Input.dispatchTouchEvent", type=kind, touchPoints=fingers)
        visit.wait(lambda report: abs(report["map"]["zoom"] - 2.5) < 0.1)

    def test_an_input_method_and_the_clipboard(self):
        visit = self.visit
        visit.open()
        visit.click("tab-explore")
        visit.keys("t")
        visit.field()
        self.command("Input.imeSetComposition", text="せかい", selectionStart=3, selectionEnd=3)
        self.command("Input.insertText", text="世界")
        visit.wait(lambda report: report["text"] == "世界")
        visit.keys(Keys.ENTER)

        visit.click("lab")
        visit.click("lab/prompts")
        visit.place("prompts/paste")
        visit.script("navigator.clipboard.writeText('prompt\\tanswer\\nafter the flood\\t,')")
        visit.chord("v")
        visit.wait_for_text("", "after the flood")

    def test_typing_replaces_a_sentence_that_arrived_after_the_field_opened(self):
        visit = self.visit
        visit.driver.get(visit.host.site + "licences.txt")
        visit.script("""
            return import(new URL("text_field.js", location)).then(({TextField}) => {
              window.box = document.body.appendChild(document.createElement("textarea"));
              const {editText} = new TextField(box, {scale: 1}, () => {}).services();
              editText({starts: true, kind: "line", text: "the first example", rect: []});
              editText({text: "a better example", rect: []});
            });
        """)
        visit.keys("mine")
        self.assertEqual(visit.script("return box.value"), "mine")

    def export(self, pattern):
        self.visit.click("export/" + pattern.removeprefix("*."))
        self.visit.wait_for_text(
            "export/advice", {"*.png": "Pixels", "*.svg": "Sharp", "*.csv": "Every number"}[pattern]
        )
        self.visit.click("export/go")
        return self.visit.downloaded(pattern)

    def test_exports_and_files(self):
        visit = self.visit
        visit.open(fragment='#model={"source":"worked"}&text=yesterday+the+keys+नमस्ते&step=5&beat=3&v=1')
        visit.chord("e")
        visit.click("export/size1280x720")
        self.assertNotIn("export/pdf", visit.report()["controls"])
        self.assertEqual(struct.unpack(">II", self.export("*.png").read_bytes()[16:24]), (1280, 720))
        visit.chord("e")
        self.assertIn("yesterday", "".join(ElementTree.parse(self.export("*.svg")).getroot().itertext()))

        visit.open(fragment="#text=after+the+rain&step=5&beat=3&v=1")
        visit.right_click("w_o0")
        ours = self.export("*.csv").read_text()
        visit.chord("s")
        visit.desktop(
            "render", "--scene", visit.downloaded("scene-*.json"), "--figure", "w_o", "--out", visit.folder / "w.csv"
        )
        self.assertEqual(ours, (visit.folder / "w.csv").read_text())

        visit.click("code")
        visit.click("code/copy")
        self.assertGreater(visit.downloaded("layer.safetensors").stat().st_size, 4 * 4 * 64 * 64)
        self.assertIn('"./layer.safetensors"', visit.clipboard())

        visit.open_file(FIXTURES / "scene-v1.json")
        text = json.loads((FIXTURES / "scene-v1.json").read_text())["scene"]["text"]
        visit.wait(lambda report: report["text"] == text)
        (visit.folder / "text.txt").write_text("café “marked”\r\n", encoding="utf-8-sig")
        visit.open_file(visit.folder / "text.txt")
        visit.wait(lambda report: report["text"] == "café “marked”")
        for encoding, text in [("utf-16", "café “wide”"), ("windows-1251", "кот спит"), ("windows-1252", "café")]:
            (visit.folder / "text.txt").write_text(text + "\r\n", encoding=encoding)
            visit.open_file(visit.folder / "text.txt")
            visit.wait_for_text("encoding/error", "Line 1")
            visit.click("encoding/menu")
            visit.field().send_keys(encoding, Keys.ENTER)
            self.assertNotEqual(visit.wait_for_text("encoding/line1", text)["text"], text)
            visit.click("encoding/open")
            visit.wait(lambda report, text=text: report["text"] == text)
        visit.open_file(FIXTURES / "pictures/turned-6.jpg")
        visit.wait(lambda report: report["view"] == "slide")
        (visit.folder / "broken.json").write_text('{"format": "llm-explorer-deck", ')
        visit.open_file(visit.folder / "broken.json")
        visit.wait_for_text("banner", "broken.json")

    def test_a_draft_outlasts_a_second_tab_and_a_reload(self):
        visit = self.visit
        visit.open()
        visit.edit_shipped_deck("Multi-head attention in 10 minutes")
        first_tab = visit.driver.current_window_handle
        visit.click("deck/name")
        visit.field().send_keys("Week 3 नमस्ते", Keys.ENTER)
        visit.wait_for_text("deck/heading", "NOT SAVED")

        visit.driver.switch_to.new_window("tab")
        visit.open()
        visit.wait_for_text("deck/name", "Week 3 नमस्ते")
        visit.driver.close()
        visit.driver.switch_to.window(first_tab)
        visit.click("deck/check")
        visit.wait_for_text("banner", "The deck is ready")
        visit.open()
        visit.wait_for_text("deck/name", "Week 3 नमस्ते")
        visit.click("deck/save")
        saved = visit.desktop("deck", "--scene", visit.downloaded("Week 3*.json"), "--json")
        self.assertEqual(json.loads(saved)["title"], "Week 3 नमस्ते")

    def test_an_idle_page_draws_no_frames(self):
        visit = self.visit
        visit.open()
        # Every frame starts by measuring the canvas.
        visit.script("""
            window.measured = 0;
            canvas.getBoundingClientRect = () => (++measured, document.body.getBoundingClientRect());""")

        def rests():
            before = visit.script("return measured")
            time.sleep(2)
            return visit.script("return measured") == before

        visit.keys("m")
        visit.wait(lambda report: report["gains"])
        self.assertGreater(visit.script("return measured"), 0)
        visit.until(rests, "the frames to end")

    def test_a_browser_that_cannot_run_it_is_told_why(self):
        visit = self.visit
        for source, words in [
            ("delete window.OffscreenCanvas", "too old"),
            ("delete window.WebAssembly", "WebAssembly switched off"),
        ]:
            self.command("Page.addScriptToEvaluateOnNewDocument", source=source)
            visit.driver.get(visit.host.site)
            visit.until(lambda words=words: words in visit.sentence(), words)

    def test_a_browser_without_webgl_is_told_so(self):
        visit = self.visit
        visit.driver.quit()
        visit.driver = self.start(visit.folder, ["--disable-3d-apis", "--disable-gpu", "--disable-software-rasterizer"])
        visit.driver.get(visit.host.site)
        visit.until(lambda: "WebGL 2" in visit.sentence(), "the sentence")
