"""Compares spans, noise, knockouts and scans with hooks on transformers.

Usage: compare_real_text.py PROGRAM [MODEL…], by default on a small checkpoint of each family, GPT-2 and Pythia
"""

import csv
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hooks
import torch
from checks import PYTHIA, call, check, tolerance_for
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from real_text import SCORES, Fact, Recall, Softmaxes, sums_of_scores
from sites import Input, Network, Place
from tokenizers import Tokenizer

ROOT = Path(__file__).resolve().parents[2]
FAMILIES = ["bert", "distilbert", "roberta", "gpt-neox", "llama", "qwen2", "qwen3", "t5"]
FAMILIES += ["mistral", "gemma2", "gemma3-text", "olmo2", "phi3", "qwen3-moe", "modernbert"]
SMALL = [str(ROOT / "tests/fixtures" / name) for name in ["gpt2-tiny", *(f"families/{name}" for name in FAMILIES)]]
LIMIT = 1e-3
SEED = 7
# Prompts of different lengths, with subjects of one token and of several.
MADE_UP = [("the lazy dog is a", "lazy dog"), ("of a dog , of the", "dog"), ("to : and over is to the", "and over is")]
FACTS = [
    ("The Space Needle is located in downtown", "Space Needle", " Seattle"),
    ("In Madrid, the language that people speak is", "Madrid", " Spanish"),
    ("Wayne Gretzky played the sport of", "Wayne Gretzky", " hockey"),
]


class Comparison:
    def __init__(self, program: str, source: str, scratch: Path) -> None:
        self.program, self.source, self.scratch = program, source, scratch
        self.is_small = Path(source).is_dir()
        self.model = hooks.load_exact(source) if "pythia" in source else hooks.load(source)
        self.tokenizer = Tokenizer.from_file(
            f"{source}/tokenizer.json" if self.is_small else hf_hub_download(source, "tokenizer.json")
        )
        self.network = Network(self.model)
        self.begin = [] if self.is_small else [self.tokenizer.token_to_id("<|endoftext|>")]
        self.decoder_ids = (self.model.config.decoder_start_token_id,) if self.model.config.is_encoder_decoder else ()

    def ask(self, command: str, *more: str) -> Any:
        return call(self.program, command, "--model", self.source, *(["--bos"] if self.begin else []), *more)

    def write_facts(self) -> list[Fact]:
        masks = [name for name in ["[MASK]", "<mask>"] if type(self.model).__name__.endswith("ForMaskedLM")]
        mask = next((name for name in masks if self.tokenizer.token_to_id(name) is not None), "")
        rows = (
            [(f"{text} {mask}".strip(), subject, 9 + at) for at, (text, subject) in enumerate(MADE_UP)]
            if self.is_small
            else [(text, subject, self.tokenizer.encode(answer).ids[0]) for text, subject, answer in FACTS]
        )
        with (self.scratch / "facts.csv").open("w") as file:
            csv.writer(file).writerows([("prompt", "subject", "answer_id"), *rows])
        facts = []
        for text, subject, answer in rows:
            tokens, start = self.tokenizer.encode(text), text.rindex(subject)
            own = [at for at, (first, end) in enumerate(tokens.offsets) if first < start + len(subject) and end > start]
            ids = (*self.begin, *tokens.ids)
            read_at = ids.index(self.tokenizer.token_to_id(mask)) if mask else -1
            facts.append(Fact(Input(ids, self.decoder_ids), [len(self.begin) + at for at in own], answer, read_at))
        return facts

    def experiments(self) -> Iterator[tuple[str, list[float]]]:
        recall = Recall(self.model, self.write_facts(), SEED)
        names = [name for name in recall.names if not name.startswith(("dec", "cross"))]
        layers = names if self.is_small else [names[-3]]
        every_head = list(range(self.network.heads))

        def ours(line: str, chosen: list[str] = layers) -> Any:
            command, *more = line.split()
            only = ["--in" if command == "score" else "--heads", ",".join(f"{name}.*" for name in chosen)]
            given = ["--prompts", str(self.scratch / "facts.csv"), "--metric", "log-prob", "--seed", str(SEED)]
            return self.ask(command, *given, *(only if chosen else []), *more)

        def layer_of(row: Any) -> str:
            return str(row["name"].partition(".")[2])

        clean, noised = recall.metric(lambda _: []), recall.metric(lambda row: [recall.noise[row]])
        yield "noise alone", [ours("score --ablation noise", [])["results"][0]["effect"] - (noised - clean)]
        for site, count in [("resid", 1), ("mlp", 2)]:
            window = f"--window {count}" if count > 1 else ""
            errors = []
            for row in ours(f"sweep --site {site} --ablation noise,restore --position spans {window}")["results"]:
                effect = recall.restored(site, layer_of(row), row["span"], count) - noised
                errors += [
                    row["effect"] - effect,
                    (row["recovered"] - effect / (clean - noised)) * min(1, abs(clean - noised)),
                ]
            yield f"a causal trace of {site}", errors
        rows = ours("sweep --site attn --ablation noise --spans subject,last")["results"]
        yield (
            "patching in noise",
            [r["effect"] + clean - recall.noised(Place("attn", layer_of(r)), r["span"]) for r in rows],
        )
        rows = ours("sweep --site mlp --ablation mean --spans subject,last")["results"]
        yield (
            "means by span",
            [r["effect"] + clean - recall.mean_ablated(Place("mlp", layer_of(r)), r["span"]) for r in rows],
        )

        blocking = [*layers, *(name for name in recall.names if name.startswith("cross"))]
        errors = []
        for row in ours("sweep --site edge --knockout last:subject.all", blocking[-2:])["results"]:
            layer, _, head = row["heads"][0].rpartition(".")
            errors.append(row["effect"] + clean - recall.knocked_out({layer: [int(head)]}, "subject"))
        for row in ours("sweep --knockout last:spans --spans subject,last --window 2", blocking)["results"]:
            heads = dict.fromkeys(recall.window(layer_of(row), 2), every_head)
            errors.append(row["effect"] + clean - recall.knocked_out(heads, row["span"]))
        together = recall.knocked_out(dict.fromkeys(blocking, every_head), "subject.first")
        yield "knockouts", [*errors, ours("score --knockout last:subject.first", blocking)["value"] - together]

    def scan(self) -> Iterator[tuple[str, list[float]]]:
        text = (ROOT / "docs/prompts.md").read_text()[: 300 if self.is_small else 1400] + " naïve 早上好"
        (self.scratch / "text.txt").write_text(text)
        window, damped = (16 if self.is_small else 256), f"{next(iter(self.network.layers))}.1"
        ours = self.ask(
            "scan", "--corpus", str(self.scratch / "text.txt"), "--window", str(window), "--damp", f"{damped}=0.5"
        )
        ids = self.tokenizer.encode(text, add_special_tokens=False).ids
        framed = self.tokenizer.encode("a")
        plain = [at for at, is_special in enumerate(framed.special_tokens_mask) if not is_special]
        opening, closing = self.begin + framed.ids[: plain[0]], framed.ids[plain[-1] + 1 :]
        length = window - len(opening) - len(closing)
        reading = [name for name in self.network.layers if not name.startswith(("dec", "cross"))]
        sums, counts = torch.zeros(()), torch.zeros(())
        losses: dict[int, tuple[float, float]] = {}
        links: list[torch.Tensor] = []
        for start in range(0, len(ids), length):
            own = (*opening, *ids[start : start + length], *closing)
            with Softmaxes() as seen:
                run = self.network.run(
                    Input(own, self.decoder_ids), [], dict.fromkeys(self.network.named(damped), 0.5), 0
                )
            patterns = torch.cat(seen.patterns[: len(reading)]).double()
            more, terms = sums_of_scores(patterns[None], torch.tensor([own]))
            sums, counts = sums + more, counts + terms
            end = len(own) - len(closing)
            others = (patterns * (1 - torch.eye(len(own))))[:, max(1, min(8, end // 2)) : end, 1:end]
            links += [others.flatten(1).amax(1)] if others.numel() else []
            if self.network.is_decoder:
                before = self.network.run(Input(own), [], {}, 0).log_probs
                for at in range(1, len(own)):
                    losses[start + at - len(opening)] = (
                        -float(run.log_probs[at - 1, own[at]]),
                        -float(before[at - 1, own[at]]),
                    )

        heads = [head for head in ours["heads"] if head["sink"] is not None]
        yield "a scan's tokens", [ours["tokens"] - len(ids)]
        for name, theirs in zip(SCORES, (sums / counts).tolist(), strict=True):
            yield f"its {name}", [head[name] - value for head, value in zip(heads, theirs, strict=True)]
        strongest = torch.stack(links).amax(0).tolist()
        yield (
            "its strongest links",
            [head["examples"][0]["score"] - link for head, link in zip(heads, strongest, strict=True)],
        )
        if losses:
            means = [sum(side) / len(losses) for side in zip(*losses.values(), strict=True)]
            yield "its loss", [ours["loss"] - means[0], ours["plain_loss"] - means[1]]
            changes = {p["token"] + at: value for p in ours["changes"] for at, value in enumerate(p["values"])}
            yield "each token's change", [changes[token] - (now - before) for token, (now, before) in losses.items()]


def compare_real_text(program: str, sources: list[str]) -> list[bool]:
    results = []
    for source in sources:
        with tempfile.TemporaryDirectory() as folder:
            comparison = Comparison(program, source, Path(folder))
            for label, errors in [*comparison.experiments(), *comparison.scan()]:
                # Pythia magnifies float32's rounding. Means hide that, but not one token's change, a difference
                # of two logits, nor the distance, which multiplies each weight by up to a window of tokens.
                limit = tolerance_for(source) if label.startswith(("each token", "its distance")) else LIMIT
                results.append(check(f"{Path(source).name}, {label}", max(map(abs, errors)), limit))
    return results


def usual_sources() -> list[str]:
    return [*SMALL, "openai-community/gpt2", *([PYTHIA] if try_to_load_from_cache(PYTHIA, "model.safetensors") else [])]


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    sys.exit(0 if all(compare_real_text(sys.argv[1], sys.argv[2:] or usual_sources())) else 1)
