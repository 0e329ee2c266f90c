"""Regenerates directions.json and steering.json in tests/fixtures, for each small checkpoint."""

import csv
import json
from pathlib import Path
from typing import Any

from directions import Directions
from steering import Steering
from tokenizers import Tokenizer

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
DECODERS = ["gpt2-tiny", "families/llama", "families/qwen2", "families/qwen3", "families/gpt-neox"]
DECODERS += ["families/gemma2", "families/gemma3-text", "families/olmo2", "families/phi3", "families/qwen3-moe"]
OTHERS = [
    "families/bert",
    "families/distilbert-classifier",
    "families/roberta",
    "families/t5-gated",
    "families/modernbert",
]
IDS, WRITTEN = [2, 17, 61, 5, 42, 3], [0, 9, 8]


def case(name: str) -> dict[str, Any]:
    reference = Directions(str(FIXTURES / name))
    heads = [f"{layer.heads}.{1 + at % 2}" for at, layer in enumerate(reference.layers)]
    gains = {f"{head}.d{number}": gain for head in heads for number, gain in ((0, -1.5), (2, 0.25))}
    more = {"decoder_input_ids": WRITTEN} if "t5" in name else {}
    found: dict[str, Any] = {
        "ids": IDS,
        "written": more.get("decoder_input_ids", []),
        "gains": gains,
        "strengths": {head: [round(value, 6) for value in reference.of(head)[0][:4].tolist()] for head in heads},
        "logits": [round(value, 6) for value in reference.logits(IDS, gains, **more)[-1].tolist()],
    }
    if name in DECODERS:
        scores = {head: reference.scores(reference.of(head)[1][1]) for head in heads}
        found["ends"] = {
            head: sorted([own.topk(3).indices.tolist(), (-own).topk(3).indices.tolist()])
            for head, own in scores.items()
        }
    return found


def steering_case(name: str) -> dict[str, Any]:
    tokenizer = Tokenizer.from_file(str(FIXTURES / name / "tokenizer.json"))
    pairs = []
    for prompt, wanted, usual in list(csv.reader((FIXTURES / "steering-pairs.csv").read_text().splitlines()))[1:]:
        start = tokenizer.encode(prompt).ids
        pairs.append((start, *(tokenizer.encode(prompt + reply).ids[len(start) :] for reply in (wanted, usual))))
    found = Steering(str(FIXTURES / name), pairs, 2)
    logits = [round(value, 6) for value in found.logits(IDS[:4], 3).tolist()]
    return {"heads": found.heads, "effects": [round(value, 6) for value in found.effects], "logits": logits}


for file, make, names in (("directions.json", case, DECODERS + OTHERS), ("steering.json", steering_case, DECODERS)):
    lines = [f"{json.dumps(name)}: {json.dumps(make(name))}" for name in names]
    (FIXTURES / file).write_text("{\n" + ",\n".join(lines) + "\n}\n")
