"""The keyboard and a screen reader, in Chromium."""

import time

from checks import BrowserCase
from course import axe_violations, finish_first_course
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

# What the reader listens for, where a sighted student would look for the control.
CELLS = {
    "w_o0/cell0.5": "plural are",
    "w_o0/cell0.7": "plural were",
    "w_o1/cell0.6": "past was",
    "w_o1/cell0.7": "past were",
}


class Reader:
    """It has the keyboard, the accessibility tree and the live region. The report says when the page is at rest."""

    def __init__(self, case):
        self.case, self.visit = case, case.visit

    def tree(self):
        nodes = self.visit.driver.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
        return [(node["role"]["value"], node.get("name", {}).get("value", "")) for node in nodes if not node["ignored"]]

    def focus(self):
        return self.visit.driver.switch_to.active_element

    def tab_to(self, control, backwards=False):
        for _ in range(400):
            if self.focus().get_attribute("data-id") == control:
                self.case.assertNotEqual(self.focus().accessible_name, "")
                return self.focus()
            keys = ActionChains(self.visit.driver, duration=0)
            if backwards:
                keys.key_down(Keys.SHIFT).send_keys(Keys.TAB).key_up(Keys.SHIFT).perform()
            else:
                keys.send_keys(Keys.TAB).perform()
        raise AssertionError(f"Tab never reaches {control}")

    def press(self, control):
        find = f"return document.querySelector('[data-id=\"{control}\"]')"
        target = self.visit.until(lambda: self.visit.script(find), control)
        is_before = self.visit.script("return document.activeElement.compareDocumentPosition(arguments[0]) & 2", target)
        element = self.tab_to(control, backwards=is_before)
        self.case.assertEqual(element.aria_role, "button")
        if control in CELLS:
            headers = """const cell = arguments[0].closest('td');
                const column = cell.closest('table').rows[0].cells[cell.cellIndex];
                return cell.parentElement.cells[0].textContent + ' ' + column.textContent"""
            self.case.assertEqual(self.visit.script(headers, element), CELLS[control])
        self.visit.keys(Keys.ENTER)

    def choose(self, words):
        self.visit.wait(lambda report: report["menu"])
        self.case.assertEqual(axe_violations(self.visit), [])
        for _ in range(20):
            self.visit.keys(Keys.DOWN)
            if self.focus().accessible_name == words:
                break
        self.visit.keys(Keys.ENTER)
        self.visit.wait(lambda report: not report["menu"])

    def type(self, text):
        self.case.assertEqual(self.visit.field().aria_role, "textbox")
        self.visit.keys(text, Keys.ENTER)

    def hear(self, words):
        self.visit.until(lambda: words in self.visit.script("return news.textContent"), f"the news of {words}")

    def read(self, passage, words):
        if passage == "question/result":
            return self.hear(words)
        return self.visit.until(lambda: any(words in name for _, name in self.tree()), words)

    def go_on(self, number):
        self.press("guide/continue")
        report = self.visit.wait(lambda now: now["stop"]["number"] == number and self.visit.text("lesson/title", now))
        self.visit.until(lambda: ("button", f"Stop {number} of 31") in self.tree(), "the stop")
        self.case.assertEqual(axe_violations(self.visit), [], number)
        return report["stop"]["id"]


class Access(BrowserCase):
    def setUp(self):
        super().setUp()
        self.visit.reduce_motion()
        self.reader = Reader(self)

    def test_the_first_course_by_the_keyboard_and_the_accessibility_tree(self):
        self.visit.open()
        finish_first_course(self.reader)

    def test_explore_is_read_and_a_changed_prediction_is_announced_once(self):
        visit, reader = self.visit, self.reader
        visit.open()
        reader.press("tab-explore")
        reader.hear("Next word: “were”")
        tree = reader.tree()
        for node in [("slider", "Gain of head 0.2"), ("button", "Mute, head 3"), ("rowheader", "chair")]:
            self.assertIn(node, tree)
        self.assertIn("MathMLMath", [role for role, _ in tree])
        self.assertEqual(axe_violations(visit), [])

        slider = reader.tab_to("gain2")
        visit.wait(lambda report: report.get("focus") == "gain2")
        visit.script(
            "heard = []; new MutationObserver(() => heard.push(news.textContent)).observe(news, {childList: true})"
        )
        visit.keys(*[Keys.LEFT] * 20)
        visit.until(lambda: slider.get_attribute("aria-valuetext") == "0.00", "the slider's value")
        reader.hear(f"Next word: “{visit.text('prediction0/token', visit.wait())}”")
        self.assertNotEqual(visit.text("prediction0/token"), "were")
        time.sleep(1)
        self.assertEqual(len(visit.script("return heard")), 1)

        reader.tab_to("pattern2", backwards=True)
        visit.keys(Keys.RIGHT)
        reader.hear("recently")
        for control in ["menu", "model"]:
            reader.press(control)
            visit.wait(lambda report: report["menu"])
            self.assertEqual(axe_violations(visit), [])
            visit.keys(Keys.ESCAPE)
            visit.wait(lambda report: not report["menu"])
            self.assertEqual(reader.focus().get_attribute("data-id"), control)
        visit.chord("e")
        visit.until(lambda: ("dialog", "Export") in reader.tree(), "the dialog")
        self.assertEqual(axe_violations(visit), [])
        visit.keys(Keys.ESCAPE)
        reader.press("lab")
        visit.wait(lambda report: "largest" in report.get("figures", {}))
        self.assertEqual(axe_violations(visit), [])

    def test_a_deck_and_its_handout_pass_axe(self):
        visit = self.visit
        visit.open("&deck=attention-10")
        self.reader.press("reader/next")
        visit.wait(lambda report: report["deck"]["scene"] == 2)
        self.assertEqual(axe_violations(visit), [])
        visit.open()
        visit.edit_shipped_deck("Multi-head attention in 10 minutes")
        visit.place("deck/name")
        visit.chord("e")
        visit.click("export/subject")
        visit.menu_item("The deck, for students").click()
        visit.wait_for_text("export/advice", "screen reader")
        visit.click("export/go")
        visit.driver.get(visit.downloaded("*.html").as_uri())
        self.assertEqual(axe_violations(visit), [])
        self.assertGreater(visit.script("return [...document.images].filter((image) => image.naturalWidth).length"), 9)
