"""Times the real window under Xvfb.

Run it as `.tools/ci/bin/python tests/bench/window.py build/llm-explorer`. It needs Xvfb, xdotool and GPT-2.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

GPT2 = "openai-community/gpt2"
SIXTEEN_TOKENS = "After John and Mary went to the store, John gave a bottle of milk to"
Screen = dict[str, Any]


class Window:
    def __init__(self, process: subprocess.Popen[bytes], report: Path, environment: dict[str, str]) -> None:
        self.process, self.report, self.environment = process, report, environment
        self.report_seen_at = 0.0

    def wait_for(self, test: Callable[[Screen], bool]) -> Screen:
        """The report is written once a frame has been presented."""
        deadline = time.monotonic() + 120
        seen = 0
        while time.monotonic() < deadline:
            if self.report.exists() and (changed := self.report.stat().st_mtime_ns) != seen:
                seen, self.report_seen_at = changed, time.perf_counter()
                screen: Screen = json.loads(self.report.read_text())
                if test(screen):
                    return screen
            time.sleep(0.001)
        raise TimeoutError("the window never showed what was expected")

    def settled(self) -> Screen:
        return self.wait_for(lambda screen: not screen["busy"] and "prediction0/token" in screen["texts"])

    def xdotool(self, *arguments: object) -> None:
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True)

    def move_mouse(self, x: float, y: float) -> float:
        """Gives the time just before the move. xdotool is started first, since that alone takes 15 ms."""
        with subprocess.Popen(["xdotool", "-"], stdin=subprocess.PIPE, env=self.environment, text=True) as tool:
            time.sleep(0.1)
            start = time.perf_counter()
            tool.communicate(f"mousemove {round(x)} {round(y)}\n")
        return start

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rsplit(")", 1)[1].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@contextmanager
def virtual_display() -> Iterator[dict[str, str]]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            yield {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}"}
        finally:
            server.terminate()


@contextmanager
def open_window(program: str, environment: dict[str, str], *arguments: str) -> Iterator[Window]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "screen.json"
        command = [program, "--size", "1600x900", "--report", str(report), *arguments]
        with subprocess.Popen(command, env=environment | {"XDG_STATE_HOME": folder}) as process:
            try:
                yield Window(process, report, environment)
            finally:
                process.terminate()


def time_start(program: str, environment: dict[str, str], label: str) -> None:
    start = time.perf_counter()
    with open_window(program, environment, "--step", "5") as window:
        window.wait_for(lambda _: True)
        first_frame = time.perf_counter() - start
        window.settled()
        print(f"{label}: first frame {first_frame:.2f} s, trained and labelled {time.perf_counter() - start:.2f} s")


def engine_time(program: str) -> float:
    """In milliseconds, for a gain in layer 0 with 16 tokens."""
    answer = subprocess.run([program, "bench", "--model", GPT2, "--json"], capture_output=True, check=True)
    return float(json.loads(answer.stdout)["gain_ms"])


def time_drag(program: str, environment: dict[str, str], label: str, slider: str, *place: str) -> None:
    """From the move of the mouse until a frame with the new prediction has been presented."""
    with open_window(program, environment, "--model", GPT2, "--text", SIXTEEN_TOKENS, *place) as window:
        x, y, width, height = window.settled()["controls"][slider]
        window.xdotool("mousemove", round(x + width / 2), round(y + height / 2), "mousedown", 1)
        times = []
        for step in range(1, 31):
            time.sleep(0.2)
            before = window.settled()["gains"]
            start = window.move_mouse(x + width / 2 - 8 - step % 12 * 2, y + height / 2)
            window.wait_for(lambda screen, old=before: screen["gains"] != old)  # type: ignore[misc]
            times.append(1000 * (window.report_seen_at - start))
        window.xdotool("mouseup", 1, "mousemove", 0, 0)
        print(f"GPT-2, drag {label}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")

        time.sleep(1)
        before_idle = window.cpu_seconds()
        time.sleep(5)
        print(f"  left alone: {100 * (window.cpu_seconds() - before_idle) / 5:.1f}% of a core")


def time_directions(program: str, environment: dict[str, str]) -> None:
    """The whole model's clearest, and from the move of a direction's slider until the reply's first word is another."""
    place = ["--bos", "--text", "Mary said that", "--step", "5", "--layer", "10", "--head", "9"]
    with open_window(program, environment, "--model", GPT2, *place) as window:
        x, y, width, height = window.settled()["controls"]["lesson/beat/directions"]
        window.move_mouse(x + width / 2, y + height / 2)
        start = time.perf_counter()
        window.xdotool("click", 1)
        screen = window.wait_for(lambda screen: "directions/more" in screen["controls"])
        print(f"GPT-2, the clearest directions: {time.perf_counter() - start:.1f} s")
        x, y, width, height = screen["controls"]["direction0"]
        window.xdotool("mousemove", round(x + 0.6 * width), round(y + height / 2), "mousedown", 1)
        times = []
        for word, share in [("he", 0.05), ("she", 0.6)] * 10:
            window.wait_for(lambda screen: not screen["busy"])
            start = window.move_mouse(x + share * width, y + height / 2)
            window.wait_for(lambda screen, new=word: screen["texts"].get("reply/now/token3") == new)  # type: ignore[misc]
            times.append(1000 * (window.report_seen_at - start))
        window.xdotool("mouseup", 1)
        print(f"GPT-2, the first changed word: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


def main() -> None:
    program = sys.argv[1]
    with virtual_display() as environment, tempfile.TemporaryDirectory() as cache:
        for label in ["First start", "Later start"]:
            time_start(program, environment | {"XDG_CACHE_HOME": cache}, label)
        print(f"GPT-2, the engine alone: {engine_time(program):.0f} ms")
        time_drag(program, environment, "in layer 0", "gain0", "--step", "5", "--layer", "0")
        time_drag(program, environment, "in layer 9", "gain0", "--step", "5", "--layer", "9")
        time_drag(program, environment, "on the map, in layer 0", "map/gain0.0", "--map", "--at", "attention")
        time_directions(program, environment)


if __name__ == "__main__":
    main()
