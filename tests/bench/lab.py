"""Times GPT-2 sweeps on few and on many prompts, and the window's answer to a click while one runs.

Run it as `.tools/ci/bin/python tests/bench/lab.py build/llm-explorer`. It needs Xvfb, xdotool and GPT-2.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from window import GPT2, Screen, Window, open_window, virtual_display


def time_sweep(program: str, count: int, folder: Path) -> None:
    prompts = str(folder / f"{count}.csv")
    subprocess.run(
        [program, "prompts", "ioi", "--count", str(count), "--out", prompts], check=True, capture_output=True
    )
    start = time.perf_counter()
    command = [program, "sweep", "--model", GPT2, "--bos", "--prompts", prompts, "--ablation", "patch"]
    command += ["--out", str(folder / f"{count}.json")]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(f"Patching, {count} prompts: {time.perf_counter() - start:.1f} s, at most {usage.ru_maxrss / 1024:.0f} MB")


def point_at(window: Window, control: str) -> None:
    x, y, width, height = window.wait_for(lambda screen: control in screen["controls"])["controls"][control]
    window.xdotool("mousemove", round(x + width / 2), round(y + height / 2))
    time.sleep(0.1)


def time_clicks(program: str, environment: dict[str, str]) -> None:
    """From before xdotool starts until the other page has been presented."""
    with open_window(program, environment, "--model", GPT2, "--lab", "sweep") as window:
        window.wait_for(lambda screen: not screen["busy"] and "lab/run" in screen["controls"])
        point_at(window, "lab/run")
        window.xdotool("click", 1)
        times = []
        for page in ["runs", "sweep"] * 10:

            def is_shown(screen: Screen, has_run: bool = page == "sweep") -> bool:
                return ("lab/settings" in screen["controls"]) == has_run

            point_at(window, f"lab/{page}")
            start = time.perf_counter()
            window.xdotool("mousedown", 1, "mouseup", 1)
            screen = window.wait_for(is_shown)
            if "lab/cancel" in screen["controls"]:
                times.append(1000 * (time.perf_counter() - start))
        print(
            f"{len(times)} clicks during a sweep: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
        )


def main() -> None:
    program = sys.argv[1]
    with tempfile.TemporaryDirectory() as folder:
        for count in [8, 80]:
            time_sweep(program, count, Path(folder))
    with virtual_display() as environment:
        time_clicks(program, environment)


if __name__ == "__main__":
    main()
