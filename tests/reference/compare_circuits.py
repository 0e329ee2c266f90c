"""Compares the circuit commands of the program named on the command line with hooks on transformers, on real models."""

import csv
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import torch
from checks import LOGIT_TOLERANCE, PYTHIA, call, check
from circuit_commands import Expected, Reference

GPT2 = "openai-community/gpt2"
MODERN = "answerdotai/ModernBERT-base"
IOI = Path(__file__).resolve().parents[3] / "shared/reference/ioi.csv"
NAME_MOVERS = "9.9.q,9.6.q,10.0.q"
PATCH = "sweep --ablation patch"
TO_LOGITS = f"{PATCH} --to logits --heads 9.6,9.9,10.0,10.7,11.10"
TO_NAME_MOVERS = f"{PATCH} --to {NAME_MOVERS} --heads 7.3,7.9,8.6,8.10"
PUBLISHED = {
    TO_LOGITS: {"9.9": -6.548, "9.6": -2.847, "10.0": -1.193, "10.7": 3.842, "11.10": 1.976},
    TO_NAME_MOVERS: {"8.6": -1.277, "8.10": -0.756, "7.9": -0.510, "7.3": -0.277},
}
# On Pythia, the reference in float32 is itself about 1e-3 from the same in float64.
TOLERANCES = {GPT2: LOGIT_TOLERANCE, PYTHIA: 5e-3, MODERN: LOGIT_TOLERANCE}
# {two} is a file of the first and the last prompt.
COMMANDS = {
    GPT2: [
        "sweep --site head --ablation mean --reference {two} --heads 8.6,9.9",
        f"{PATCH} --site q --heads 9.6,9.9",
        "sweep --site k --ablation mean --heads 5.5,9.9",
        "sweep --site v --ablation restore --position 10 --heads 8.6,8.10",
        f"{PATCH} --site attn --position last --heads 8-9.*",
        "sweep --site mlp --ablation zero --metric log-prob --heads 0.*,10.*",
        f"{PATCH} --site resid --position each --heads 8.*",
        "sweep --site neuron --ablation zero --heads 9.* --neurons 561-562",
        f"{PATCH} --heads 10.2,10.10 --ablate 9.9,9.6,mlp.11 --damp mlp.8=0.5 --damp 10.7=-1.5",
        TO_LOGITS,
        TO_NAME_MOVERS,
        f"{PATCH} --site mlp --to 8.6.v,5.5.k,mlp.9 --heads 0.*,4.*",
        f"{PATCH} --estimate --heads 9.6,9.9,10.0",
        f"{PATCH} --estimate --confirm 0 --site q --metric prob-diff",
        f"{PATCH} --estimate --confirm 0 --site k --ablate 9.9",
        f"{PATCH} --estimate --confirm 0 --site v --position each",
        "sweep --ablation mean --estimate --confirm 0 --site attn --metric loss",
        "sweep --ablation zero --estimate --confirm 0 --site mlp --metric log-prob",
        "sweep --ablation restore --estimate --confirm 0 --site resid --position each",
        f"{PATCH} --estimate --confirm 0 --site neuron --heads 9-10.* --damp neuron.9.562=0",
        f"{PATCH} --estimate --confirm 0 --to logits",
        f"{PATCH} --estimate --confirm 0 --to {NAME_MOVERS}",
        "score --ablation mean --ablate 9.6,9.9,10.0",
        "score --ablation patch --keep 0-8.*,9.9",
        "dose --ablation patch --heads 9.6,9.9",
        "circuit --edges 200",
        "weights",
    ],
    PYTHIA: [
        f"{PATCH} --site v --heads 4.1,4.6",
        f"{PATCH} --site attn --to mlp.3,4.6.v,4.1.k",
        f"{PATCH} --estimate --confirm 0 --site neuron --neurons 0-99",
        f"{PATCH} --estimate --confirm 0 --site mlp",
        "circuit --edges 35",
        "weights",
    ],
    MODERN: [
        f"{PATCH} --heads 1.3,20.5",
        f"{PATCH} --site mlp --to logits --heads 19.*",
        f"{PATCH} --estimate --confirm 0",
        f"{PATCH} --estimate --confirm 0 --site k",
        "sweep --ablation zero --estimate --confirm 0 --site mlp --metric log-prob",
    ],
}


def in_fixture_form(command: str, printed: Any) -> Expected:
    found: Expected = dict(printed)
    if command == "sweep":
        found["effects"] = {
            each["name"] + (f"@{each['position']}" if "position" in each else ""): each["effect"]
            for each in printed["results"]
        }
    elif command == "dose":
        group = (each for each in printed["results"] if not each["control"])
        found["effects"] = {f"gain={each['gain']:g}": each["effect"] for each in group}
    elif command == "circuit":
        found["edges"] = {f"{edge['from']}>{edge['to']}": edge["score"] for edge in printed["edges"]}
    return found


def difference(ours: Any, theirs: Any) -> float:
    """The largest over what `theirs` holds. Anything that is missing, or has another name, is infinitely far."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        return max((difference(ours.get(key), value) for key, value in theirs.items()), default=0.0)
    if isinstance(theirs, list) and isinstance(ours, list) and len(ours) == len(theirs):
        return max(map(difference, ours, theirs), default=0.0)
    if isinstance(theirs, float) and isinstance(ours, int | float):
        return abs(ours - theirs)
    return 0.0 if ours == theirs else math.inf


def compare(program: str, name: str, reference: Reference, command: str, scratch: Path) -> list[bool]:
    arguments = [word.format(two=scratch / "two.csv") for word in command.split()]
    given = [] if command == "weights" or name == MODERN else ["--bos"]
    prompts = scratch / "masked.csv" if name == MODERN else IOI
    theirs = reference.answer(prompts, arguments + given)
    given += [] if command == "weights" else ["--prompts", str(prompts)]
    given += [] if arguments[0] == "score" else ["--out", str(scratch / f"{arguments[0]}.csv")]
    ours = in_fixture_form(arguments[0], call(program, *arguments, "--model", name, *given))
    has_more = any(len(ours[key]) > len(theirs[key]) for key in theirs.keys() & {"effects", "edges"})
    results = [check(f"{name}, {command}", math.inf if has_more else difference(ours, theirs), TOLERANCES[name])]
    if command in PUBLISHED:
        results.append(check("its published figures", difference(theirs["effects"], PUBLISHED[command]), 1e-3))
    return results


def write_masked(path: Path) -> None:
    """Two of the prompts with a mask, after so many words that their start is outside ModernBERT's window."""
    with IOI.open() as source, path.open("w") as file:
        rows = list(csv.DictReader(source))
        writer = csv.DictWriter(file, rows[0].keys())
        writer.writeheader()
        start = "It had rained all week, and the roads were closed. " * 6
        for row in rows[:2]:
            texts = {key: f"{start}{row[key]} [MASK]." for key in ["prompt", "corrupted"]}
            writer.writerow(row | texts | {key: f" {row[key]}" for key in ["answer", "wrong"]})


def main() -> None:
    torch.set_grad_enabled(False)
    results = []
    with tempfile.TemporaryDirectory() as folder:
        header, first, *_, last = IOI.read_text().splitlines()
        (Path(folder) / "two.csv").write_text(f"{header}\n{first}\n{last}\n")
        write_masked(Path(folder) / "masked.csv")
        for name in sys.argv[2:] or COMMANDS:
            reference = Reference(name)
            for command in COMMANDS[name]:
                results += compare(sys.argv[1], name, reference, command, Path(folder))
    print(f"{sum(results)} passed, {results.count(False)} failed")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
