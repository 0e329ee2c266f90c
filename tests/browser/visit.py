"""A real browser on the built site, used as a person would use it. It sees the page through the screen's report."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import JavascriptException, TimeoutException
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.keys import Keys
from servers import ROOT, Hub, StaticHost

PATIENCE = int(os.environ.get("LLMX_PATIENCE", 60))  # in seconds


def start_chromium(folder, arguments):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for argument in [
        "--headless",
        "--no-sandbox",
        "--use-angle=swiftshader",
        "--enable-unsafe-swiftshader",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
        f"--user-data-dir={folder / 'profile'}",
        *arguments,
    ]:
        options.add_argument(argument)
    options.add_experimental_option(
        "prefs",
        {"download.default_directory": str(folder), "profile.default_content_setting_values.automatic_downloads": 1},
    )
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


def start_firefox(folder, arguments):
    """It has WebGL only on a display."""
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    for argument in arguments:
        options.add_argument(argument)
    for name, value in {
        "webgl.force-enabled": True,
        "network.dns.disabled": True,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
    }.items():
        options.set_preference(name, value)
    return webdriver.Firefox(options, webdriver.FirefoxService(str(Path(sys.executable).with_name("geckodriver"))))


class Visit:
    """A new profile, a host and a hub. Downloads arrive in `folder`."""

    def __init__(self, start=start_chromium, size=(1366, 768), arguments=()):
        self.folder = Path(tempfile.mkdtemp(prefix="llm-explorer-"))
        self.own_files = self.folder / "site"
        self.own_files.mkdir()
        self.hub = Hub()
        (self.own_files / "settings.json").write_text(json.dumps({"hub": self.hub.address}))
        self.host = StaticHost(self.own_files)
        self.driver = start(self.folder, arguments)
        self.resize(*size)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()

    def close(self):
        self.driver.quit()
        self.host.stop()
        self.hub.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def script(self, code, *arguments):
        return self.driver.execute_script(code, *arguments)

    def resize(self, width, height):
        self.driver.set_window_size(width, height)
        inner = self.script("return [innerWidth, innerHeight]")
        self.driver.set_window_size(2 * width - inner[0], 2 * height - inner[1])

    def open(self, query="", fragment=""):
        self.driver.get("about:blank")
        self.driver.get(f"{self.host.site}?report{query}{fragment}")
        return self.wait()

    def reload(self):
        """The drivers' own way to reload bypasses the service worker."""
        self.script("window.screenReport = null; location.reload()")
        time.sleep(0.3)
        return self.wait()

    def report(self):
        try:
            return self.script("return window.screenReport")
        except (JavascriptException, TimeoutException):
            return None  # a frame is reloading

    def until(self, find, what="the page"):
        end = time.monotonic() + PATIENCE
        while not (found := find()):
            if time.monotonic() > end:
                report = self.report() or {"texts": {}}
                shown = {key: value for key, value in report.items() if key not in ("texts", "controls", "figures")}
                raise AssertionError(f"Waited in vain for {what}. {self.sentence()} {self.text('banner')} {shown}")
            time.sleep(0.03)
        return found

    def wait(self, condition=lambda report: True, busy=False):
        """For a screen that meets the condition and, unless `busy`, has nothing left to compute."""

        def find():
            report = self.report()
            return report if report and (busy or not report["busy"]) and condition(report) else None

        return self.until(find)

    def sentence(self):
        return self.script("return document.querySelector('#status:not([hidden]) p')?.textContent") or ""

    def text(self, start, report=None):
        texts = (report or self.report() or {"texts": {}})["texts"]
        return " ".join(text for name, text in texts.items() if name.startswith(start))

    def wait_for_text(self, start, words, busy=False):
        return self.wait(lambda report: words in self.text(start, report), busy)

    def place(self, control, across=0.5):
        """In the page's pixels."""
        x, y, width, height = self.wait(lambda report: control in report["controls"], busy=True)["controls"][control]
        ratio = self.script("return devicePixelRatio")
        return round((x + across * width) / ratio), round((y + height / 2) / ratio)

    def stroke(self, *points, kind="mouse"):
        actions = ActionBuilder(self.driver, mouse=PointerInput(kind, kind), duration=30)
        actions.pointer_action.move_to_location(*points[0]).pointer_down()
        for point in points[1:]:
            actions.pointer_action.move_to_location(*point).pause(0.05)
        actions.pointer_action.pointer_up()
        actions.perform()

    def click(self, control, kind="mouse"):
        self.stroke(self.place(control), kind=kind)

    def right_click(self, control):
        actions = ActionBuilder(self.driver, duration=30)
        actions.pointer_action.move_to_location(*self.place(control)).context_click()
        actions.perform()

    def drag(self, control, to, kind="mouse"):
        self.stroke(self.place(control), self.place(control, (0.5 + to) / 2), self.place(control, to), kind=kind)

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def chord(self, key):
        ActionChains(self.driver).key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def field(self):
        """The text field, or a menu's box, once it has the keyboard."""
        self.until(lambda: self.script("return document.activeElement.id") in ("field", "prompt"), "the text field")
        return self.driver.switch_to.active_element

    def choose_model(self, name):
        if "model" not in self.wait(busy=True)["controls"]:
            self.click("tab-explore")
        self.click("model")
        self.field().send_keys(name, Keys.ENTER)

    def menu_item(self, words):
        """The first in the open menu that starts with them."""
        find = "return [...menu.querySelectorAll('button')].find((item) => item.textContent.startsWith(arguments[0]))"
        return self.until(lambda: self.script(find, words), f"{words} in a menu")

    def choose_by_arrows(self, words):
        """Walks up through the open menu to the item that starts with them."""
        item = self.menu_item(words)

        def step():
            self.keys(Keys.UP)
            return self.driver.switch_to.active_element == item

        self.until(step, f"the focus on {words}")
        self.keys(Keys.ENTER)

    def edit_shipped_deck(self, title):
        self.click("present")
        self.choose_by_arrows(title)

    def emulate_phone(self):
        metrics = {"width": 390, "height": 844, "deviceScaleFactor": 1, "mobile": True}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": True})

    def reduce_motion(self):
        features = [{"name": "prefers-reduced-motion", "value": "reduce"}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open_in_frame(self, frame):
        """That HTML, in a page of another site."""
        page = f"<!doctype html><title>A course</title><body style='margin:0'>{frame}<style>iframe{{border:0}}</style>"
        (self.own_files / "course.html").write_text(page)
        self.driver.get(self.host.address.replace("127.0.0.1", "localhost") + self.host.folder + "course.html")
        self.driver.switch_to.frame(0)
        return self.wait()

    def open_file(self, path):
        self.script("chooser.click = () => {}")  # with no screen, the browser would cancel its dialog at once
        self.chord("o")
        self.wait_for_text("banner", "Choose the file", busy=True)
        self.driver.find_element("id", "chooser").send_keys(str(path))

    def clipboard(self):
        self.driver.set_permissions("clipboard-read", "granted")
        return self.script("return navigator.clipboard.readText()")

    def downloaded(self, pattern):
        """It is moved aside, so that the next one of its name is not taken for it."""
        path = self.until(lambda: [path for path in self.folder.glob(pattern) if path.stat().st_size], pattern)[0]
        (self.folder / "taken").mkdir(exist_ok=True)
        return path.replace(self.folder / "taken" / path.name)

    def desktop(self, *arguments):
        """Runs the desktop program, with folders of its own, and gives what it prints."""
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.folder), "XDG_STATE_HOME": str(self.folder)}
        command = [ROOT / "build/llm-explorer", *arguments]
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    def desktop_report(self, *arguments):
        self.desktop("render", *arguments, "--out", self.folder / "desktop.png", "--report", self.folder / "desktop")
        return json.loads((self.folder / "desktop").read_text())
