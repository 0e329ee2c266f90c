"""Times LLM Explorer and its peers in turn, on the same threads. tests/bench/run sets it up."""

import argparse
import ast
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import in_pytorch
import torch
from circuits_in_pytorch import Analysis
from in_pytorch import GPT2
from passes import Passes
from scan_in_pytorch import Scanner

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "llm-explorer"
SMOLLM2 = "HuggingFaceTB/SmolLM2-135M-Instruct"
TEXT = "After John and Mary went to the store, John gave a bottle of milk to"
# A child that this process starts itself would begin with this process's peak memory.
PEAK_OF_CHILD = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
print(f"[{time.perf_counter() - start}, {usage.ru_maxrss * 1024 / 1e6}]")
sys.exit(status != 0)
"""


def json_from(*command: object) -> Any:
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    return json.loads(subprocess.run(list(map(str, command)), check=True, capture_output=True, env=offline).stdout)


def timed[Result](work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def largest_difference[Key](ours: dict[Key, float], theirs: dict[Key, float]) -> float:
    return max(abs(ours[key] - theirs[key]) for key in ours.keys() & theirs.keys())


def a_megabyte_of_english() -> str:
    """Python's own documentation, since that is at hand."""
    docstrings = (
        ast.get_docstring(node) or ""
        for path in sorted(Path(ast.__file__).parent.glob("*.py"))
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
    )
    return " ".join(" ".join([*topics.values(), *docstrings]).split())[:1_000_000]


class Benchmark:
    def __init__(self, threads: int, prompt_count: int, scratch: Path) -> None:
        self.threads = threads
        self.prompt_count = prompt_count
        self.scratch = scratch
        self.results: dict[tuple[str, str, str], list[tuple[float, float]]] = defaultdict(list)
        self.passes: dict[tuple[str, ...], Passes] = {}

    def ours(self, *arguments: object) -> Any:
        return json_from(PROGRAM, *arguments, "--threads", self.threads, "--json")

    def time_passes(self, name: str, model: str, *works: str) -> None:
        key = (model, *works)
        if key not in self.passes:
            self.passes[key] = Passes(model, self.ours, self.threads, self.scratch, list(works))
        for row, peer, ours, theirs in self.passes[key].round():
            self.results[f"{name}, {row}", peer, "ms"].append((ours, theirs))

    def gpt2(self) -> None:
        self.time_passes("GPT-2", GPT2, "patterns", "plain")

    def smollm2(self) -> None:
        self.time_passes("SmolLM2", SMOLLM2, "patterns", "plain")

    def generation(self) -> None:
        self.time_passes("GPT-2", GPT2, "generation")
        self.time_passes("SmolLM2", SMOLLM2, "generation")

    @cached_property
    def prompts(self) -> Path:
        path = self.scratch / "prompts.csv"
        self.ours("prompts", "ioi", "--count", self.prompt_count, "--out", path)
        return path

    def sweep(self) -> None:
        prompts, out = self.prompts, self.scratch / "effects.csv"
        ours = self.ours("sweep", "--model", GPT2, "--bos", "--prompts", prompts, "--out", out)["seconds"]
        model = in_pytorch.load()
        start = time.perf_counter()
        theirs = in_pytorch.sweep(model, prompts)
        self.results[f"Zero ablation, 144 heads on {self.prompt_count} prompts", "transformers", "s"].append(
            (ours, time.perf_counter() - start)
        )
        effects = [float(row["effect"]) for row in csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())]
        difference = max(abs(a - b) for a, b in zip(effects, theirs, strict=True))
        print(f"The two sweeps' effects differ by at most {difference:.1e}.", file=sys.stderr)

    @cached_property
    def analysis(self) -> Analysis:
        return Analysis(in_pytorch.load(), self.prompts)

    @cached_property
    def hook_loop(self) -> tuple[dict[str, float], float]:
        """Each head's exact effect under patching, and the seconds that it took. All rounds share it."""
        work = self.analysis.exact_effects
        with torch.inference_mode():
            return timed(work)

    def experiment(self, *arguments: object) -> Any:
        given = ["--model", GPT2, "--bos", "--prompts", self.prompts]
        return self.ours(*arguments, *given, "--out", self.scratch / "results.csv")

    def estimates(self) -> None:
        exact, loop_seconds = self.hook_loop
        command = ["sweep", "--ablation", "patch", "--estimate"]
        work = f"Estimated patching, 144 heads on {self.prompt_count} prompts"
        ours = self.experiment(*command, "--confirm", 0)
        theirs, seconds = timed(self.analysis.estimated_effects)
        confirmed = self.experiment(*command)
        self.results[work, "PyTorch", "s"].append((ours["seconds"], seconds))
        self.results[work, "exact hook loop", "s"].append((ours["seconds"], loop_seconds))
        self.results[f"{work}, checked as by default", "exact hook loop", "s"].append(
            (confirmed["seconds"], loop_seconds)
        )
        effects = {each["name"]: each["effect"] for each in ours["results"]}
        measured = {each["name"]: each["effect"] for each in confirmed["results"] if each["exact"]}
        correlation = statistics.correlation([effects[name] for name in exact], list(exact.values()))
        found = measured.keys() & sorted(exact, key=lambda name: -abs(exact[name]))[:20]
        print(
            f"The two estimates differ by at most {largest_difference(effects, theirs):.1e}, and ours correlate",
            f"{correlation:.3f} with the exact effects. The measured heads include {len(found)} of the 20 largest,",
            f"and differ from the hook loop by at most {largest_difference(measured, exact):.1e}.",
            file=sys.stderr,
        )

    def edges(self) -> None:
        ours = self.experiment("circuit", "--edges", 200)
        theirs, seconds = timed(lambda: self.analysis.circuit(200))
        work = f"A circuit of 200 edges on {self.prompt_count} prompts, found and measured"
        self.results[work, "PyTorch", "s"].append((ours["seconds"], seconds))
        scores = {(edge["from"], edge["to"]): edge["score"] for edge in ours["edges"]}
        metrics = max(abs(ours[key] - getattr(theirs, key)) for key in ["baseline", "value", "empty"])
        print(
            f"The two circuits keep {len(scores)} and {len(theirs.scores)} edges, and share",
            f"{len(scores.keys() & theirs.scores.keys())}. Those scores differ by at most",
            f"{largest_difference(scores, theirs.scores):.1e}, and the metrics by {metrics:.1e}.",
            file=sys.stderr,
        )

    def circuits(self) -> None:
        with torch.no_grad():
            self.estimates()
            self.edges()

    def start(self) -> None:
        measure = [sys.executable, "-S", "-c", PEAK_OF_CHILD]
        ours = json_from(*measure, PROGRAM, "predict", "--model", GPT2, "--text", TEXT, "--threads", self.threads)
        theirs = json_from(*measure, sys.executable, "-c", in_pytorch.FIRST_PREDICTION, self.threads, TEXT)
        self.results["Process start to first prediction", "transformers", "s"].append((ours[0], theirs[0]))
        self.results["Its peak memory", "transformers", "MB"].append((ours[1], theirs[1]))

    def training(self) -> None:
        folder = self.scratch / "sandbox"
        ours = self.ours("train", "--out", folder)["seconds"]
        theirs = in_pytorch.training_seconds(json.loads((folder / "config.json").read_text()))
        self.results["Training the default sandbox", "PyTorch", "s"].append((ours, theirs))

    def text(self) -> None:
        """Ours includes learning the vocabulary, reading the text and the snapshots. PyTorch's is the steps alone."""
        book, folder = self.scratch / "book.txt", self.scratch / "reader"
        book.write_text(a_megabyte_of_english(), encoding="utf-8")
        ours = self.ours("train", "--task", book, "--out", folder)["seconds"]
        theirs = in_pytorch.training_seconds(json.loads((folder / "config.json").read_text()), length=64)
        self.results["Training on a text of 1 MB", "PyTorch", "s"].append((ours, theirs))

    @cached_property
    def scanner(self) -> Scanner:
        return Scanner()

    def scan_of(self, windows: int) -> list[object]:
        book = self.scratch / f"{windows}.txt"
        book.write_text(self.scanner.text_of(a_megabyte_of_english(), windows), encoding="utf-8")
        return ["scan", "--model", GPT2, "--corpus", book]

    def scan(self) -> None:
        ours = self.ours(*self.scan_of(79))
        (loss, scores), seconds = timed(
            lambda: self.scanner.read((self.scratch / "79.txt").read_text(encoding="utf-8"))
        )
        self.results[f"A scan of {ours['tokens']:,} tokens", "PyTorch", "s"].append((ours["seconds"], seconds))
        names = ["sink", "previous", "induction", "entropy", "distance"]
        error = (torch.tensor([[head[name] for head in ours["heads"]] for name in names]) - scores).abs().max()
        print(
            f"The scores differ by at most {error:.1e}, and the loss by {abs(ours['loss'] - loss):.1e}.",
            file=sys.stderr,
        )

    def long_scan(self) -> None:
        """With our own shorter scan in the peer's place, from the start of the process to its end."""
        measure = [sys.executable, "-S", "-c", PEAK_OF_CHILD, PROGRAM]
        short, long = (json_from(*measure, *self.scan_of(count), "--threads", self.threads) for count in [79, 790])
        self.results["A scan", "ten times the text", "s"].append((short[0], long[0]))
        self.results["A scan's peak memory", "ten times the text", "MB"].append((short[1], long[1]))

    def print_table(self) -> None:
        print("| Work | LLM Explorer | Peer | Ratio | Least and most |\n|---|---|---|---|---|")
        for (work, peer, unit), pairs in sorted(self.results.items()):
            ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
            ratios = [b / a for a, b in pairs]
            spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
            print(f"| {work} | {ours:.3g} {unit} | {peer}: {theirs:.3g} {unit} | {theirs / ours:.2f} | {spread} |")


def main() -> None:
    kinds = ["gpt2", "smollm2", "generation", "start", "training", "text", "sweep", "circuits", "scan", "long_scan"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5, help="a hook loop takes minutes, and gets only one")
    parser.add_argument("--prompts", type=int, default=32, help="how many the sweep and the circuits get")
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)

    # A shared machine is slow at times, so its limits are the best seen at any point of the run.
    limits = []
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(options.threads, options.prompts, Path(folder))
        for kind in options.only:
            for _ in range(1 if kind in ("sweep", "long_scan") else options.rounds):
                limits.append(json_from(ROOT / "build" / "limits-bench", options.threads))
                with torch.inference_mode(kind not in ("training", "text", "circuits")):
                    getattr(benchmark, kind)()
    gflops, gb_per_s = (max(seen[key] for seen in limits) for key in ["gflops", "gb_per_s"])
    print(f"{options.threads} threads of {limits[0]['target']}: at best {gflops} GFLOP/s, and {gb_per_s} GB/s.")
    print(f"LLM Explorer: vectors of {limits[0]['kernel_bits']} bits.\n")
    benchmark.print_table()


if __name__ == "__main__":
    main()
