"""The lesson, the Lab and a lecture, in Chromium."""

import json
import subprocess

from checks import BrowserCase
from selenium.webdriver.common.keys import Keys
from servers import FIXTURES


class Lesson(BrowserCase):
    def test_a_drag_gives_the_desktops_prediction_and_outlasts_a_reload_offline(self):
        self.check_reload_offline(self.check_drag_against_desktop())

    def test_the_picture_is_the_desktops(self):
        self.check_picture()

    def test_the_short_courses_and_their_notes_as_a_pdf(self):
        visit = self.visit
        right_choices = {
            "blank": 1,
            "repeat": 2,
            "unchanged": 2,
            "distance": 1,
            "two-texts": 1,
            "goes-on": 1,
            "open-turn": 1,
        }
        visit.reduce_motion()
        visit.open()
        visit.click("guide/courses")
        stop = "courses"
        for course in ["learns", "copies", "cache", "turning", "assistant"]:
            visit.click(f"courses/{course}")
            while stop != f"{course}-real":
                report = visit.wait(
                    lambda now, last=stop: (
                        now["stop"]["id"] not in (last, "courses") and visit.text("lesson/title", now)
                    )
                )
                stop = report["stop"]["id"]
                self.assertEqual(visit.text("banner", report), "", stop)
                self.assertEqual("guide/download" in report["controls"], stop.endswith("-real"), stop)
                if stop in right_choices:
                    visit.click(f"question/choice{right_choices.pop(stop)}")
                    visit.wait_for_text("question/result", "Right.")
                visit.click("guide/continue")
        self.assertEqual(right_choices, {})
        visit.click("courses/revise")
        visit.click("revise/export")
        about = subprocess.run(["pdfinfo", visit.downloaded("*.pdf")], check=True, capture_output=True, text=True)
        self.assertEqual(about.stderr, "")
        self.assertIn("A4", about.stdout)

    def test_a_pasted_text_is_learned_stopped_and_there_after_a_reload(self):
        visit = self.visit
        visit.open(fragment="#text=the&beat=training&v=1")
        visit.click("tab-training")
        text = " ".join(f"Line {number} has {number * number} words." for number in range(300))
        visit.script("navigator.clipboard.writeText(arguments[0])", text)
        visit.chord("v")
        visit.wait(lambda now: " of 200" in visit.text("dial/frame", now), busy=True)
        visit.click("training/act")
        stopped = visit.wait_for_text("training/act", "Go on")
        self.assertIn("next token", visit.text("skill", stopped))
        visit.reload()
        self.assertEqual(visit.wait_for_text("training/act", "Go on")["prediction"], stopped["prediction"])

    def test_a_slider_trains_a_model_and_the_lab_sweeps_it(self):
        visit = self.visit
        visit.open(fragment="#text=after+the+rain&step=5&v=1")
        visit.drag("size/heads", 0.0)
        # A slow machine asks first.
        report = visit.wait(
            lambda now: visit.text("training", now) or (not now["busy"] and "train" in now["controls"]), busy=True
        )
        if "train" in report["controls"]:
            visit.click("train")
        visit.wait_for_text("training", "loss", busy=True)
        visit.wait_for_text("skill", "pronoun")
        visit.click("lab")
        visit.wait(lambda now: "largest" in now.get("figures", {}))
        visit.reload()
        visit.click("lab")
        visit.click("lab/runs")
        visit.wait(lambda now: "runs/0/text" in now["texts"])

    def test_a_deck_of_the_site_is_a_presentation_without_notes_and_keeps_its_place(self):
        visit = self.visit
        deck = json.loads((FIXTURES / "deck-v1.json").read_text())
        for scene in deck["scenes"]:
            scene["notes"] = "For the speaker alone"
        (visit.own_files / "talk.json").write_text(json.dumps(deck))
        visit.open("&deck=talk.json")
        visit.wait_for_text("presenter/title", deck["scenes"][0]["title"])
        visit.keys("n", Keys.ESCAPE, "d", Keys.END)
        report = visit.wait(lambda now: now["deck"]["scene"] > 1)
        self.assertTrue(report["presenting"])
        self.assertEqual([name for name in report["controls"] if name.startswith("deck/")], [])
        self.assertNotIn("speaker alone", visit.text("", report) + visit.driver.page_source)
        self.assertEqual(len(visit.driver.window_handles), 1)
        visit.host.stop()
        after = visit.reload()
        self.assertEqual((after["deck"], after["presenting"]), (report["deck"], True))

    def test_a_lecturers_own_deck_fills_the_screen_and_shows_its_notes(self):
        visit = self.visit
        visit.open()
        visit.open_file(FIXTURES / "deck-v1.json")
        visit.place("deck/name")
        visit.keys(Keys.F5)
        visit.until(lambda: visit.script("return document.fullscreenElement"), "the full screen")
        visit.keys("n")
        visit.until(lambda: len(visit.driver.window_handles) == 2, "the notes")
        visit.keys(Keys.ESCAPE)
        visit.wait(lambda now: not now["presenting"])
        visit.until(lambda: len(visit.driver.window_handles) == 1, "the notes to close")
