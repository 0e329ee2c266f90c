"""One model's forward pass and generation, beside each peer at its fastest settings."""

import json
import os
import random
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import to_gguf
import torch
from huggingface_hub import hf_hub_download
from peer_process import Job
from safetensors.torch import load_file

GENERATED = 32  # as in `llm-explorer bench`
# What each row is called, its kind of job, its tokens, and the field of `bench` that times the same.
ROWS = [
    ("16 tokens, with all patterns", "patterns", 16, "forward_ms"),
    ("256 tokens, with all patterns", "patterns", 256, "forward_ms"),
    ("16 tokens", "plain", 16, "plain_ms"),
    ("256 tokens", "plain", 256, "plain_ms"),
    ("each generated token", "generation", GENERATED, "token_ms"),
]
# Our weights are in huge pages, so the peers' are too.
PEER_ENVIRONMENT = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1", "THP_MEM_ALLOC_ENABLE": "1"}
# The largest error of a logit, as a share of the logits' standard deviation. Another model's would be several times 1.
TOLERANCE = {"float32": 0.1, "bfloat16": 0.5}


@dataclass
class Peer:
    name: str
    script: str
    works: list[str]
    settings: list[dict[str, Any]]


PYTORCH = Peer(
    "PyTorch",
    "pass_in_pytorch.py",
    ["patterns", "plain", "generation"],
    [{"products": library} for library in ["default", "oneDNN"]],
)
LLAMA_CPP = Peer(
    "llama.cpp",
    "pass_in_llama_cpp.py",
    ["plain", "generation"],
    [{"flash attention": flash, "cache": cache} for flash in [False, True] for cache in ["float16", "float32"]],
)


class Passes:
    """`ours` runs LLM Explorer with some arguments, and gives its JSON."""

    def __init__(self, model: str, ours: Callable[..., Any], threads: int, scratch: Path, works: list[str]) -> None:
        self.model, self.ours, self.threads, self.scratch = model, ours, threads, scratch
        self.rows = [row for row in ROWS if row[1] in works]
        self.checkpoint = Path(hf_hub_download(model, "config.json", local_files_only=True)).parent
        config = json.loads((self.checkpoint / "config.json").read_text())
        # We always compute in float32. A peer may also compute in the checkpoint's own precision.
        self.precisions = sorted({"float32", config.get("torch_dtype", "float32")}, reverse=True)
        self.ids = random.Random(0).choices(range(config["vocab_size"]), k=max(row[2] for row in ROWS))
        self.logits = self.our_logits()
        self.fastest = {peer.name: self.choose_settings(peer) for peer in [PYTORCH, LLAMA_CPP]}

    def our_logits(self) -> torch.Tensor:
        path = self.scratch / "logits.safetensors"
        ids = ",".join(map(str, self.ids))
        self.ours("trace", "--model", self.model, "--ids", ids, "--only", "logits", "--out", path)
        return load_file(path)["logits"].clone()

    def file_for(self, peer: Peer, precision: str) -> Path:
        if peer is PYTORCH:
            return self.checkpoint
        path = self.scratch / f"{self.checkpoint.name}-{precision}.gguf"
        to_gguf.write(self.checkpoint, precision, path)
        return path

    def run(self, peer: Peer, jobs: list[Job]) -> tuple[str, list[dict[str, float]]]:
        """Gives the peer's description, and each job's time and largest error. It stops if the logits are not ours."""
        finished = subprocess.run(
            [sys.executable, Path(__file__).with_name(peer.script)],
            input=json.dumps([asdict(job) for job in jobs]),
            env=os.environ | PEER_ENVIRONMENT,
            capture_output=True,
            text=True,
        )
        if finished.returncode != 0:
            sys.exit(finished.stderr[-2000:])
        answer = json.loads(finished.stdout)
        for job, result in zip(jobs, answer["results"], strict=True):
            ours = self.logits[len(job.ids) - 1]
            result["error"] = float((torch.tensor(result.pop("logits")) - ours).abs().max())
            if not result["error"] <= TOLERANCE[job.precision] * ours.std():
                sys.exit(f"{peer.name}'s logits for {self.model} are {result['error']:.2g} from ours: {job}")
        return answer["description"], answer["results"]

    def choose_settings(self, peer: Peer) -> dict[tuple[str, str], Job]:
        """The fastest job for each row and precision."""
        files = {precision: str(self.file_for(peer, precision)) for precision in self.precisions}
        trials = [
            (row, Job(files[precision], precision, settings, self.threads, work, self.ids[:tokens], is_trial=True))
            for precision in self.precisions
            for settings in peer.settings
            for row, work, tokens, _ in self.rows
            if work in peer.works
        ]
        description, results = self.run(peer, [job for _, job in trials])
        print(description, file=sys.stderr)
        fastest: dict[tuple[str, str], Job] = {}
        for (row, job), result in sorted(zip(trials, results, strict=True), key=lambda trial: trial[1]["ms"]):
            if fastest.setdefault((row, job.precision), job) is job:
                print(f"  {row}, {job.precision}: {job.settings}; logits within {result['error']:.1e}", file=sys.stderr)
        return fastest

    def round(self) -> Iterator[tuple[str, str, float, float]]:
        """Each row's name, its peer, our milliseconds and theirs."""
        ours = {
            tokens: self.ours(
                "bench", "--model", self.model, *(["--replies"] if tokens == GENERATED else ["--tokens", tokens])
            )
            for tokens in sorted({row[2] for row in self.rows}, reverse=True)
        }
        fields = {row: ours[tokens][field] for row, _, tokens, field in self.rows}
        for peer in [PYTORCH, LLAMA_CPP]:
            chosen = self.fastest[peer.name]
            # In this order a peer loads each model once.
            keys = sorted(chosen, key=lambda key: (key[1], str(chosen[key].settings)))
            _, results = self.run(peer, [replace(chosen[key], is_trial=False) for key in keys])
            for (row, precision), result in zip(keys, results, strict=True):
                yield row, f"{peer.name} in {precision}", fields[row], result["ms"]
        if replies := ours.get(GENERATED):
            yield "each token of both replies", "one reply", replies["both_ms"], replies["token_ms"]
            yield "a reply of 64 tokens, from a draft", "afresh", 64 * replies["drafted_ms"], 64 * replies["fresh_ms"]
        if 16 in ours:
            yield "answer to a gain in layer 0, 16 tokens", "two frames", ours[16]["gain_ms"], 1000 / 30
