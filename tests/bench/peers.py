"""Times LLM Explorer and its peers in turn, on the same threads and in float32. tests/bench/run sets it up."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import in_pytorch
import torch
from huggingface_hub import hf_hub_download
from in_pytorch import GPT2

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build" / "llm-explorer"
LLAMA = ROOT / ".tools" / "llama" / "bin"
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


class Benchmark:
    def __init__(self, threads: int, scratch: Path) -> None:
        self.threads = threads
        self.scratch = scratch
        self.results: dict[tuple[str, str, str], list[tuple[float, float]]] = defaultdict(list)

    def ours(self, *arguments: object) -> Any:
        return json_from(PROGRAM, *arguments, "--threads", self.threads, "--json")

    def llama_ms(self, tokens: int) -> float:
        """With whichever of its two kinds of attention is faster."""
        model = self.scratch / "gpt2.gguf"
        if not model.exists():
            weights = hf_hub_download(GPT2, "model.safetensors")
            subprocess.run([LLAMA / "python", Path(__file__).with_name("to_gguf.py"), weights, model], check=True)
        runs = json_from(
            LLAMA / "llama-bench", "-m", model, "-p", tokens, "-n", 0, "-t", self.threads, "-fa", "0,1", "-o", "json"
        )
        return float(min(statistics.median(run["samples_ns"]) for run in runs)) / 1e6

    def forward(self) -> None:
        model = in_pytorch.load("eager")
        for tokens in [16, 256]:
            ours = self.ours("bench", "--model", GPT2, "--tokens", tokens)
            self.results[f"Forward pass with all patterns, {tokens} tokens", "PyTorch", "ms"].append(
                (ours["forward_ms"], in_pytorch.forward_ms(model, tokens))
            )
            self.results[f"Forward pass without patterns, {tokens} tokens", "llama.cpp", "ms"].append(
                (ours["plain_ms"], self.llama_ms(tokens))
            )
            if tokens == 16:
                self.results["Answer to a gain in layer 0, 16 tokens", "two frames", "ms"].append(
                    (ours["gain_ms"], 1000 / 30)
                )

    def sweep(self) -> None:
        prompts, out = self.scratch / "prompts.csv", self.scratch / "effects.csv"
        self.ours("prompts", "ioi", "--count", 32, "--out", prompts)
        ours = self.ours("sweep", "--model", GPT2, "--bos", "--prompts", prompts, "--out", out)["seconds"]
        model = in_pytorch.load("sdpa")
        start = time.perf_counter()
        theirs = in_pytorch.sweep(model, prompts)
        self.results["Zero ablation, 144 heads on 32 prompts", "transformers", "s"].append(
            (ours, time.perf_counter() - start)
        )
        effects = [float(row["effect"]) for row in csv.DictReader(out.read_text(encoding="utf-8-sig").splitlines())]
        difference = max(abs(a - b) for a, b in zip(effects, theirs, strict=True))
        print(f"The two sweeps' effects differ by at most {difference:.1e}.", file=sys.stderr)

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

    def print_table(self) -> None:
        print("| Work | LLM Explorer | Peer | Ratio | Least and most |\n|---|---|---|---|---|")
        for (work, peer, unit), pairs in self.results.items():
            ours, theirs = (statistics.median(side) for side in zip(*pairs, strict=True))
            ratios = [b / a for a, b in pairs]
            spread = f"{min(ratios):.1f} to {max(ratios):.1f}"
            print(f"| {work} | {ours:.3g} {unit} | {peer}: {theirs:.3g} {unit} | {theirs / ours:.1f} | {spread} |")


def main() -> None:
    kinds = ["forward", "start", "training", "sweep"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=5, help="the sweep takes minutes, and gets only one")
    parser.add_argument("--only", nargs="+", choices=kinds, default=kinds)
    options = parser.parse_args()
    torch.set_num_threads(options.threads)

    # A shared machine is slow at times, so its limits are the best seen at any point of the run.
    limits = []
    with tempfile.TemporaryDirectory() as folder:
        benchmark = Benchmark(options.threads, Path(folder))
        for kind in options.only:
            for _ in range(1 if kind == "sweep" else options.rounds):
                limits.append(json_from(ROOT / "build" / "limits-bench", options.threads))
                with torch.inference_mode(kind != "training"):
                    getattr(benchmark, kind)()
    gflops, gb_per_s = (max(seen[key] for seen in limits) for key in ["gflops", "gb_per_s"])
    print(f"{options.threads} threads of {limits[0]['target']}: at best {gflops} GFLOP/s, and {gb_per_s} GB/s.\n")
    benchmark.print_table()


if __name__ == "__main__":
    main()
