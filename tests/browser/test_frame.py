"""Inside another site's page, and on one thread, in Chromium."""

from checks import BrowserCase
from course import finish_first_course
from selenium.webdriver.common.keys import Keys
from servers import FIXTURES, SITE


class Mouse:
    def __init__(self, visit):
        self.visit = visit

    def press(self, control):
        self.visit.wait()
        self.visit.click(control)

    def choose(self, words):
        self.visit.menu_item(words).click()
        self.visit.wait(lambda report: not report["menu"])

    def type(self, text):
        self.visit.field().send_keys(text, Keys.ENTER)

    def read(self, passage, words):
        self.visit.wait_for_text(passage, words)

    def go_on(self, number):
        self.press("guide/continue")
        report = self.visit.wait(lambda now: now["stop"]["number"] == number and self.visit.text("lesson/title", now))
        assert self.visit.text("banner", report) == ""
        return report["stop"]["id"]


class Frame(BrowserCase):
    def do_without_threads(self):
        """As in a browser that does not know Document-Isolation-Policy."""
        worker = (SITE / "service_worker.js").read_text().replace("Document-Isolation-Policy", "Unknown-Policy")
        (self.visit.own_files / "service_worker.js").write_text(worker)

    def open_site_in_frame(self):
        return self.visit.open_in_frame(f'<iframe src="{self.visit.host.site}?report" width=1300 height=760></iframe>')

    def test_the_first_course_on_one_thread_keeps_its_place(self):
        visit = self.visit
        self.do_without_threads()
        self.assertFalse(self.open_site_in_frame()["threads"])
        mouse = Mouse(visit)
        mouse.press("menu")
        mouse.choose("Reduce motion")
        finish_first_course(mouse)
        kept = "return caches.match('https://llm-explorer.invalid/state.json').then((file) => file.json())"
        visit.until(lambda: visit.script(kept)["path"]["stop"] == "recap", "a copy of the place")
        self.assertEqual(self.open_site_in_frame()["stop"]["id"], "recap")

    def test_one_thread_trains_between_frames_opens_files_and_refuses_a_download(self):
        visit = self.visit
        self.do_without_threads()
        self.open_site_in_frame()
        visit.click("tab-explore")
        visit.drag("size/heads", 0.0)
        report = visit.wait(lambda now: visit.text("training", now) or "train" in now["controls"], busy=True)
        if "train" in report["controls"]:
            visit.click("train")
        visit.wait_for_text("training", "loss", busy=True)
        visit.wait_for_text("skill", "pronoun")

        visit.choose_model("acme/tiny")
        visit.wait_for_text("banner", "in a tab of its own")
        self.assertEqual(visit.hub.requests, [])
        visit.script("chooser.click = () => window.asked = true")
        visit.chord("o")
        visit.until(lambda: visit.script("return window.asked"), "the chooser")
        visit.driver.find_element("id", "chooser").send_keys(str(FIXTURES / "pictures/turned-6.jpg"))
        visit.wait(lambda now: now["view"] == "slide")
        visit.wait_for_text("deck/heading", "NOT SAVED")
        self.assertEqual(self.open_site_in_frame()["view"], "slide")

    def test_a_copied_frame_shows_its_scene_alone_with_threads(self):
        visit = self.visit
        visit.open(fragment='#text=after+the+rain&step=5&gains={"0.1":0.25}&v=1')
        visit.click("menu")
        visit.menu_item("Copy a frame").click()
        visit.wait_for_text("banner", "HTML")
        report = visit.open_in_frame(visit.clipboard().replace("?embed", "?embed&amp;report"))
        self.assertEqual((report["threads"], report["text"], report["gains"]), (True, "after the rain", {"0.1": 0.25}))
        self.assertEqual({"menu", "tab-explore", "tab5"} & set(report["controls"]), set())
        link = visit.driver.find_element("id", "own-tab").get_attribute("href")
        self.assertTrue("embed" not in link and "#" in link)
