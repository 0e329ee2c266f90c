"""Measures the browser version in Chromium, beside the desktop program, and prints the table of docs/performance.md.

Run it as `.tools/ci/bin/python tests/bench/browser.py`. It needs what .ci/run installs.
"""

import gzip
import json
import os
import shutil
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests/browser"))

from servers import SITE  # noqa: E402
from visit import Visit  # noqa: E402

GPT2 = "openai-community/gpt2"
ROUNDS = 3


def run(*arguments):
    return subprocess.run([ROOT / "run", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def gpt2_folder():
    from huggingface_hub import try_to_load_from_cache

    run("predict", "--model", GPT2, "--text", "Hello")
    return Path(try_to_load_from_cache(GPT2, "config.json")).parent


def gzipped_megabytes():
    """All that a visitor downloads, with the larger module and the largest translation."""
    others = ("licences.txt", "llm-explorer.js", "llm-explorer.wasm", "words-es.json")
    files = [path for path in SITE.iterdir() if path.is_file() and path.name not in others]
    return sum(len(gzip.compress(path.read_bytes(), 6)) for path in files) / 1e6


def seconds_to_first_frame(visit):
    """From the request to a frame with a prediction and a gain to drag."""
    visit.driver.get("about:blank")
    start = time.monotonic()
    visit.driver.get(visit.host.site + "?report")
    visit.wait(lambda report: "prediction" in report and "gain0" in report["controls"], busy=True)
    return time.monotonic() - start


def processes_of(visit):
    found = [visit.driver.service.process.pid]
    for process in found:
        for children in Path(f"/proc/{process}/task").glob("*/children"):
            found += map(int, children.read_text().split())
    return found[1:]


def sum_over_processes(visit, name, measure):
    total = 0
    for process in processes_of(visit):
        try:
            total += measure(Path(f"/proc/{process}/{name}").read_text())
        except (OSError, IndexError):
            continue  # it has just ended
    return total


def megabytes_in_use(visit):
    return sum_over_processes(visit, "smaps_rollup", lambda text: int(text.split("Pss:")[1].split()[0])) * 1024 / 1e6


def idle_share_of_a_core(visit):
    def seconds():
        ticks = sum_over_processes(visit, "stat", lambda text: sum(map(int, text.rsplit(")")[-1].split()[11:13])))
        return ticks / os.sysconf("SC_CLK_TCK")

    time.sleep(15)  # the browser tidies up for some seconds after loading
    before = seconds()
    time.sleep(10)
    return (seconds() - before) / 10


def measure_start():
    first, again = [], []
    for _ in range(5):
        with Visit() as visit:
            time.sleep(2)  # for the browser's own start
            first.append(seconds_to_first_frame(visit))
            visit.wait()
            again.append(seconds_to_first_frame(visit))
    for name, times in (("First visit", first), ("A later visit", again)):
        spread = f"{min(times):.1f} to {max(times):.1f}"
        print(f"| {name}, to a usable frame | {statistics.median(times):.1f} s ({spread}) |")


def measure_memory(folder):
    """Of all the browser's processes, at its peak while GPT-2 is downloaded, checked, loaded and run."""
    with Visit() as visit:
        visit.hub.offer(GPT2, folder)
        print(f"| Processor while idle: an empty tab | {idle_share_of_a_core(visit):.1%} |")
        samples = [megabytes_in_use(visit)]
        visit.open()
        print(f"| Processor while idle: the app | {idle_share_of_a_core(visit):.1%} |")
        done = threading.Event()

        def sample():
            while not done.wait(0.1):
                samples.append(megabytes_in_use(visit))

        threading.Thread(target=sample, daemon=True).start()
        start = time.monotonic()
        visit.choose_model(GPT2)
        visit.click("banner/download")
        visit.wait(lambda report: report["model"] == GPT2 and "prediction" in report, busy=True)
        seconds = time.monotonic() - start
        visit.keys("m")
        visit.wait(lambda report: report["gains"])
        done.set()
    added, checkpoint = max(samples) - samples[0], (folder / "model.safetensors").stat().st_size / 1e6
    print(f"| GPT-2, from choosing it to its prediction | {seconds:.0f} s |")
    print(f"| Peak memory over an empty tab | {added:.0f} MB: {added / checkpoint:.2f} times the checkpoint |")


def measure_forward(folder):
    """The same timing code runs in both, in turn and on the same cores."""
    subprocess.run([ROOT / "packaging/make-site", ROOT / ".env", "--bench"], check=True, stdout=subprocess.DEVNULL)
    with Visit() as visit:
        for path in [*(ROOT / "build/web").glob("forward-bench.*"), ROOT / "tests/bench/web/forward.js"]:
            shutil.copy(path, visit.own_files)
        (visit.own_files / "models").mkdir()
        (visit.own_files / "models/gpt2").symlink_to(folder)
        visit.host.extra_headers = {
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Embedder-Policy": "require-corp",
        }
        visit.driver.set_script_timeout(100)
        visit.driver.get(visit.host.site + "licences.txt")
        visit.script("return import(new URL('forward.js', location)).then((bench) => bench.start())")
        for tokens in (16, 256):
            pairs = [
                (
                    visit.script("return timeForward(arguments[0])", tokens),
                    json.loads(run("bench", "--model", GPT2, "--tokens", str(tokens), "--json"))["forward_ms"],
                )
                for _ in range(ROUNDS)
            ]
            ours, desktop = (statistics.median(times) for times in zip(*pairs, strict=True))
            ratios = sorted(a / b for a, b in pairs)
            print(
                f"| GPT-2's forward pass, {tokens} tokens | {ours:.0f} ms, and {desktop:.0f} ms on the desktop: "
                f"{ours / desktop:.1f} times ({ratios[0]:.1f} to {ratios[-1]:.1f}) |"
            )


def main():
    run("web")
    folder = gpt2_folder()
    parts = {
        "size": lambda: print(f"| A first visit in Chinese, gzipped | {gzipped_megabytes():.2f} MB |"),
        "start": measure_start,
        "memory": lambda: measure_memory(folder),
        "forward": lambda: measure_forward(folder),
    }
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
