"""Compares directions, gains on them, lookups, steering and chat with PyTorch, on GPT-2 and SmolLM2.

Usage: compare_directions.py PROGRAM
"""

import csv
import sys
import tempfile
from pathlib import Path
from typing import Any

import transformers
from checks import call
from directions import Directions
from steering import Steering

HEADS = {"openai-community/gpt2": ["10.9", "9.1", "0.3"], "HuggingFaceTB/SmolLM2-135M-Instruct": ["27.4", "15.8"]}
LIMIT = 1e-3


def ask(source: str, command: str, *more: str) -> Any:
    return call(sys.argv[1], command, "--model", source, *more)


def compare(source: str, heads: list[str]) -> bool:
    reference = Directions(source)
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source)

    def has_tokens(ours: list[str], scores: Any) -> bool:
        theirs = [tokenizer.decode([token]) for token in scores.topk(5).indices]
        return all(own == other or "\ufffd" in other for own, other in zip(ours, theirs, strict=False))

    strength = clarity = 0.0
    agreements = []
    for head in heads:
        strengths, rows = reference.of(head)
        for own in ask(source, "directions", "--heads", head, "--directions", "8")["directions"]:
            number = int(own["name"].rpartition(".d")[2])
            scores = reference.scores(rows[number])
            scores = max(scores, -scores, key=lambda end: float(end.topk(10).values.mean()))
            strength = max(strength, abs(own["strength"] - float(strengths[number])))
            clarity = max(clarity, abs(own["clarity"] - float(scores.topk(10).values.mean())))
            agreements += [has_tokens(own["words"], scores), has_tokens(own["opposite"], -scores)]
        for word in ("three", "Mary", "river"):
            own = ask(source, "lookup", "--head", head, "--word", word)
            scores = reference.lookup(head, [tokenizer.bos_token_id, *tokenizer.encode(" " + word)])
            agreements += [has_tokens(own["promotes"], scores), has_tokens(own["suppresses"], -scores)]

    gains = {f"{head}.d{number}": gain for head in heads for number, gain in ((0, -2.0), (3, 0.0), (20, 1.7))}
    damps = [f"--damp={name}={gain}" for name, gain in gains.items()]
    own = ask(source, "predict", "--bos", "--text", "When the nurse had left, the old man said that", *damps)
    logits = reference.logits(own["ids"], gains)[-1]
    logit = max(abs(entry["logit"] - float(logits[entry["id"]])) for entry in own["top"])
    print(
        f"{source}: strengths {strength:.1e}, clarity {clarity:.1e}, logits {logit:.1e}, "
        f"{sum(agreements)} of {len(agreements)} lists of tokens"
    )
    return max(strength, clarity, logit) < LIMIT and all(agreements)


def compare_steering(source: str, example: str) -> bool:
    tokenizer: Any = transformers.AutoTokenizer.from_pretrained(source)
    is_chat = tokenizer.chat_template is not None

    def tokens_of(text: str) -> list[int]:
        turns = [{"role": "user", "content": text}]
        if is_chat:
            return list(tokenizer.apply_chat_template(turns, add_generation_prompt=True)["input_ids"])
        return [tokenizer.bos_token_id, *tokenizer.encode(text)]

    rows = (Path(__file__).parents[2] / "assets" / "steering" / f"{example}.csv").read_text().splitlines()
    gap, how = ("", "--chat") if is_chat else (" ", "--bos")
    pairs = [
        (tokens_of(prompt), tokenizer.encode(gap + wanted), tokenizer.encode(gap + usual))
        for prompt, wanted, usual in list(csv.reader(rows))[1:]
    ]
    reference = Steering(source, pairs, 4)
    text = "Tell me about the river"
    with tempfile.TemporaryDirectory() as folder:
        found = ask(source, "steer", how, "--prompts", example, "--out", f"{folder}/edits.json")
        own = ask(source, "predict", how, "--text", text, "--edits", f"{folder}/edits.json", "--strength", "3")
    logits = reference.logits(tokens_of(text), 3)
    effect = max(abs(ours - theirs) for ours, theirs in zip(found["effects"], reference.effects, strict=True))
    logit = max(abs(entry["logit"] - float(logits[entry["id"]])) for entry in own["top"])
    print(f"{source}, {example}: heads {found['heads']}, effects {effect:.1e}, logits {logit:.1e}")
    return bool(own["ids"] == tokens_of(text) and found["heads"] == reference.heads and max(effect, logit) < LIMIT)


outcomes = [compare(source, heads) for source, heads in HEADS.items()]
outcomes += [compare_steering(source, example) for source, example in zip(HEADS, ["gloomy", "french"], strict=True)]
sys.exit(0 if all(outcomes) else 1)
