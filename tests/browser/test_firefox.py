from checks import TINY, BrowserCase
from visit import start_firefox


class Firefox(BrowserCase):
    start = staticmethod(start_firefox)

    def test_a_drag_a_link_a_model_and_a_reload_offline(self):
        self.check_drag_against_desktop()
        self.check_picture()
        self.check_link_from_desktop()
        self.visit.hub.offer("acme/tiny", TINY)
        self.ask_for_tiny_model()
        self.visit.click("banner/download")
        self.check_reload_offline(self.check_tiny_model())

    def test_in_a_frame_it_runs_on_one_thread(self):
        visit = self.visit
        scene = ["--stop", "mixing", "--site", visit.host.site, "--frame"]
        report = visit.open_in_frame(visit.desktop("share", *scene).replace("?embed", "?embed&amp;report"))
        self.assertEqual((report["threads"], report["stop"]["id"]), (False, "mixing"))
        visit.drag("gain1", 0.0)
        visit.wait(lambda now: now["gains"] == {"0.1": 0})
