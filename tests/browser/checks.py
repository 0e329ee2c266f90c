"""What is checked in every browser."""

import subprocess
import unittest

from selenium.webdriver.common.keys import Keys
from servers import FIXTURES
from visit import Visit, start_chromium

TINY = FIXTURES / "gpt2-tiny"


def brightness(path):
    command = ["ffmpeg", "-v", "error", "-i", path, "-f", "rawvideo", "-pix_fmt", "gray", "-"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


class BrowserCase(unittest.TestCase):
    start = staticmethod(start_chromium)

    def setUp(self):
        self.visit = Visit(self.start)
        self.addCleanup(self.visit.close)

    def assert_same_prediction(self, report, desktop):
        self.assertEqual([word["id"] for word in report["prediction"]], [word["id"] for word in desktop["prediction"]])
        for ours, theirs in zip(report["prediction"], desktop["prediction"], strict=True):
            self.assertAlmostEqual(ours["probability"], theirs["probability"], delta=1e-3)

    def check_drag_against_desktop(self):
        """The saved scene carries the weights, since training on another processor gives slightly different ones."""
        visit = self.visit
        visit.open()
        visit.click("tab-explore")
        before = visit.wait(lambda report: report["model"] == "sandbox" and "gain2" in report["controls"])
        visit.drag("gain2", 0.15)
        after = visit.wait(lambda report: 0 < report["gains"].get("0.2", 1) < 0.35)
        self.assertNotEqual(after["prediction"][0]["id"], before["prediction"][0]["id"])
        visit.chord("s")
        self.assert_same_prediction(after, visit.desktop_report("--scene", visit.downloaded("scene-*.json")))
        return after

    def check_link_from_desktop(self):
        visit = self.visit
        text = "the <b> keys &%# é"
        scene = ["--model", "worked", "--text", text, "--step", "5", "--damp", "0.1=0.25", "--bos"]
        link = visit.desktop("share", *scene, "--site", visit.host.site).strip()
        report = visit.open(fragment=link.removeprefix(visit.host.site))
        self.assertEqual((report["text"], report["step"], report["gains"]), (text, 5, {"0.1": 0.25}))
        self.assert_same_prediction(report, visit.desktop_report(*scene))

    def check_picture(self):
        """After a frame that redraws only a part."""
        visit = self.visit
        visit.open(fragment="#text=after+the+rain+,+Omar+saw+that+the+keys&step=5&beat=3&v=1")
        visit.chord("s")
        visit.desktop_report("--scene", visit.downloaded("scene-step5*.json"), "--size", "1366x768")
        visit.click("banner/close")
        visit.wait(lambda report: not visit.text("banner", report))
        visit.click("size/heads/label")
        visit.stroke((2, 2))
        expected = brightness(visit.folder / "desktop.png")

        def matches():
            visit.driver.save_screenshot(visit.folder / "page.png")
            pairs = zip(brightness(visit.folder / "page.png"), expected, strict=True)
            return sum(abs(ours - theirs) > 40 for ours, theirs in pairs) < 0.001 * len(expected)

        visit.until(matches, "the desktop's picture")

    def ask_for_tiny_model(self):
        self.visit.choose_model("acme/tiny")
        self.visit.wait_for_text("banner", "is a download of 1 MB")

    def check_tiny_model(self, name="acme/tiny"):
        visit = self.visit
        visit.wait(lambda report: report["model"] == name)
        visit.keys("t")
        visit.field().send_keys("the cat sat", Keys.ENTER)
        report = visit.wait(lambda report: report["text"] == "the cat sat")
        self.assert_same_prediction(report, visit.desktop_report("--model", TINY, "--text", "the cat sat", "--bos"))
        return report

    def check_reload_offline(self, before):
        self.visit.host.stop()
        self.visit.hub.stop()
        after = self.visit.reload()
        for field in ("model", "text", "gains", "prediction"):
            self.assertEqual(after[field], before[field])
