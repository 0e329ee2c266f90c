"""A phone, and a zoomed browser, in Chromium."""

import time

from checks import BrowserCase
from course import finish_first_course
from selenium.webdriver.common.keys import Keys


class Finger:
    def __init__(self, visit):
        self.visit = visit

    def touch(self, *points):
        for kind, point in zip(["touchStart"] + ["touchMove"] * len(points), points, strict=False):
            self.send(kind, [{"x": point[0], "y": point[1]}])
        self.send("touchEnd", [])

    def send(self, kind, points):
        self.visit.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        time.sleep(0.04)

    def swipe(self, y, by):
        self.touch(*[(195 + by * share, y) for share in (-0.5, -0.3, 0, 0.5)])

    def press(self, control):
        """It scrolls the words until enough of the control shows."""

        def in_view():
            if self.visit.wait()["controls"].get(control, [0] * 4)[3] >= 20:
                return True
            self.touch((200, 770), (200, 750), (200, 700), (200, 620))
            return False

        self.visit.until(in_view, control)
        self.touch(self.visit.place(control))

    def choose(self, words):
        item = self.visit.menu_item(words)
        self.visit.script("arguments[0].scrollIntoView({block: 'center'})", item)
        box = self.visit.script("return arguments[0].getBoundingClientRect().toJSON()", item)
        assert min(box["width"], box["height"]) >= 44
        self.touch((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2))
        self.visit.wait(lambda report: not report["menu"])

    def type(self, text):
        self.visit.field().send_keys(text, Keys.ENTER)

    def read(self, passage, words):
        self.visit.wait_for_text(passage, words)
        if words == "Right.":
            self.visit.wait(lambda report: report["controls"].get(passage, [0] * 4)[3] >= 20)

    def go_on(self, number):
        if number % 2 == 0:
            self.swipe(770, -200)
        else:
            self.press("guide/continue")
        return self.visit.wait(lambda report: report["stop"]["number"] == number)["stop"]["id"]


class Phone(BrowserCase):
    def setUp(self):
        super().setUp()
        self.visit.emulate_phone()
        self.visit.reduce_motion()
        self.finger = Finger(self.visit)

    def test_the_first_course_by_touch(self):
        self.visit.open()
        finish_first_course(self.finger)

    def test_explore_and_a_deck_by_touch(self):
        visit, finger = self.visit, self.finger
        visit.open()
        finger.press("tab-explore")
        x, y = visit.place("band2/gain")
        finger.touch((x, y), (x, y - 20), (x, y - 60))
        self.assertEqual(visit.wait(lambda _: visit.place("band2/gain")[1] < y - 30)["gains"], {})
        finger.touch(visit.place("band2/gain"), visit.place("band2/gain", 0.3), visit.place("band2/gain", 0))
        visit.wait(lambda report: report["gains"] == {"0.2": 0})

        finger.swipe(visit.place("w_o1")[1], -200)
        visit.wait(lambda report: report["beat"] == "sum" and "gain3" not in report["controls"])
        for _ in range(2):
            finger.swipe(visit.place("picture/pan", 0.5)[1] + 100, -300)
        self.assertEqual(visit.wait(lambda report: "gain3" in report["controls"])["beat"], "sum")
        finger.press("menu")
        finger.choose("Español")
        visit.wait_for_text("tab-guide", "Aprender")

        visit.open("&deck=attention-10")
        finger.swipe(400, -200)
        visit.wait(lambda report: report["deck"]["scene"] == 2)
        finger.press("reader/scenes")
        finger.choose("5")
        visit.wait(lambda report: report["deck"]["scene"] == 5)
        finger.press("reader/close")
        visit.wait(lambda report: not report["presenting"])

    def test_zoom_enlarges_and_reflows(self):
        visit = self.visit
        for zoom in (2, 3):
            metrics = {"width": 1920 // zoom, "height": 1080 // zoom, "deviceScaleFactor": zoom, "mobile": False}
            visit.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
            report = visit.open(fragment="#text=after+the+rain&step=5&v=1")
            self.assertEqual(report["controls"]["views"][3], 44 * zoom)
