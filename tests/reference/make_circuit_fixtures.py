"""Regenerates tests/fixtures/circuits.json and circuit-prompts/: circuit commands, and what each should print.

A case's `effects` are by name, with `@position` after `--position each`; those of `dose` are the group's, by gain.
Its `edges` are all that the circuit keeps, and its `heads` are as `weights` prints them.
"""

import csv
import json
from pathlib import Path
from typing import Any

import torch
from circuit_commands import Reference

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
Table = list[tuple[str, str, str, str]]  # prompt, answer, wrong, corrupted
Case = tuple[str | None, str]  # the kind of prompt set, and the command

# In every family's tokenizer, these prompts' words are one token each. "lazy", "over" and "translate" are several.
WORDS = [
    ("the dog is a", "of", "to", "and dog of to"),
    ("a dog , of", "the", "and", "a is : the"),
    ("to the : and", "dog", "is", "dog a : is"),
]
BYTES = [("xq zj", ",", ".", "kq jx"), ("jq xz", ".", ":", "jz qq"), ("zz kj", ":", ",", "qx kx")]
LONG_ANSWERS = [("lazy", "translate"), ("the", "over"), ("over", "lazy")]
LISTED_ANSWERS = [('[",", ".", "lazy"]', '["to", "a"]'), ("the", '["over", ":", ","]'), ('["dog", ":"]', ".")]
LABELS = [("POSITIVE", "NEGATIVE"), ("NEGATIVE", "100% *mixed*"), ("POSITIVE", "100% *mixed*")]


def answered(table: Table, answers: list[tuple[str, str]]) -> Table:
    return [(row[0], *pair, row[3]) for row, pair in zip(table, answers, strict=True)]


def uneven(table: Table, start: str) -> Table:
    return [(start * at + row[0], row[1], row[2], start * at + row[3]) for at, row in enumerate(table)]


def prompt_sets() -> dict[str, Table]:
    def with_mask(text: str) -> str:
        return " [MASK] ".join(text.rsplit(" ", 1))

    masked = [(with_mask(prompt), answer, wrong, with_mask(other)) for prompt, answer, wrong, other in WORDS]
    sets = {"labels": answered(WORDS, LABELS), "labels-uneven": uneven(answered(WORDS, LABELS), "of ")}
    for name, table, start in [("words", WORDS, "of "), ("masked", masked, "of "), ("bytes", BYTES, "z")]:
        sets |= {name: table, f"{name}-uneven": uneven(table, start), f"{name}-long": answered(table, LONG_ANSWERS)}
        sets[f"{name}-lists"] = answered(table, LISTED_ANSWERS)
    return sets


def shared_cases(first: str, second: str) -> list[Case]:
    """For any model, given the names of two layers of one stack. A feed-forward part goes by its block's name."""
    a, b, patch = first, second, "--ablation patch"
    damp = f"--damp mlp.{b}=0.5 --damp neuron.{a}.3=0 --damp {a}.1=-1.5"
    return [
        ("", f"sweep --site head {patch} --position each"),
        ("-long", f"sweep --site q {patch}"),
        ("", "sweep --site k --ablation mean --metric log-prob"),
        ("", "sweep --site v --ablation restore --position 1"),
        ("-uneven", "sweep --site attn --ablation mean"),
        ("-uneven", "sweep --site mlp --ablation mean --position last"),
        ("-long", "sweep --site mlp --ablation zero --metric loss"),
        ("", f"sweep --site resid {patch} --position each"),
        ("", f"sweep --site neuron --neurons 0-3 --ablation mean {damp}"),
        ("", f"sweep {patch} --ablate {a}.0,mlp.{a} {damp}"),
        ("-long", f"sweep {patch} --to logits"),
        ("-long", f"sweep {patch} --to {b}.1.q,{b}.0.k,{b}.1.v"),
        ("", f"sweep --site attn --ablation zero --to mlp.{b}"),
        ("-uneven", f"sweep --site mlp --ablation zero --position last --to {b}.0.q,{b}.1.k,{b}.1.v"),
        ("", f"sweep --site neuron --neurons 2-4 --ablation restore --to logits {damp}"),
        ("-long", f"sweep --site head {patch} --estimate --confirm 0 --ablate {b}.0,mlp.{a} {damp}"),
        ("-long", "sweep --site q --ablation zero --estimate --confirm 0 --metric loss"),
        ("", f"sweep --site k {patch} --estimate --confirm 0 --position each"),
        ("-lists", f"sweep --site v {patch} --estimate --confirm 0 --metric prob-diff"),
        ("", "sweep --site attn --ablation mean --estimate"),
        ("-uneven", f"sweep --site mlp --ablation restore --estimate --confirm 0 --metric log-prob {damp}"),
        ("", f"sweep --site resid {patch} --estimate --confirm 0 --position each"),
        ("", f"sweep --site neuron --neurons 0-5 --ablation zero --estimate --confirm 0 {damp}"),
        ("-long", f"sweep {patch} --estimate --confirm 0 --to logits"),
        ("", f"sweep {patch} --estimate --confirm 0 --to {b}.1.q,{b}.0.k,{b}.1.v,mlp.{a},mlp.{b}"),
        ("", f"sweep --site mlp --ablation zero --estimate --confirm 0 --to {b}.0.v,{b}.1.v --position each"),
        ("", f"score --ablation mean --ablate {a}.1,{b}.0,mlp.{b}"),
        ("", f"score --ablation restore --ablate {a}.1,mlp.{a}"),
        ("-long", f"score {patch} --keep {a}.*,{b}.1"),
        ("", f"dose {patch} --heads {a}.0,{b}.1 --ablate {a}.1"),
        (None, "weights"),
    ]


DECODER_CASES: list[Case] = [
    ("-long", "sweep --site v --ablation mean --heads 0.*,1.1"),
    ("", "circuit --edges 1000"),
    ("-long", "circuit --edges 20"),
    ("-uneven", "circuit --edges 14 --metric log-prob --damp 0.1=0.5 --damp mlp.1=-1"),
]
ENCODER_DECODER_CASES: list[Case] = [
    ("-long", "sweep --site v --ablation mean --heads dec.*.0,cross.1.*"),
    ("-long", "sweep --site head --ablation patch --position 2"),
    ("-long", "sweep --ablation patch --to cross.1.2.k,cross.2.0.v,cross.2.1.q,enc.1.0.v"),
    ("-long", "sweep --ablation patch --estimate --confirm 0 --to cross.1.2.k,cross.2.0.v,cross.2.1.q,enc.1.0.v"),
    ("", "sweep --site mlp --ablation patch --to cross.0.1.v,mlp.enc.1"),
    ("", "sweep --ablation patch --estimate --confirm 0 --ablate enc.0.1,cross.1.*,mlp.enc.1 --damp neuron.enc.0.2=-2"),
]
EXPERT_CASES: list[Case] = [
    ("-long", "sweep --site expert --ablation zero"),
    ("", "sweep --site expert --ablation patch --damp expert.1.2=0"),
    ("", "sweep --site expert --ablation mean --estimate --confirm 0"),
    ("", "sweep --site expert --ablation patch --to logits"),
    ("", "score --ablation zero --ablate expert.0.*"),
]
SINGLE_STACK = shared_cases("0", "1")
DECODERS = ["llama", "qwen2", "qwen3", "gpt-neox", "gpt-neox-sequential", "mistral", "phi3"]
MODELS: dict[str, tuple[str, list[Case]]] = {
    "gpt2-tiny": ("bytes", [(kind, f"{line} --bos" if kind else line) for kind, line in SINGLE_STACK + DECODER_CASES]),
    **{f"families/{name}": ("words", SINGLE_STACK + DECODER_CASES) for name in DECODERS},
    **{f"families/{name}": ("masked", SINGLE_STACK) for name in ["bert", "distilbert", "roberta"]},
    **{f"families/{name}-classifier": ("labels", SINGLE_STACK) for name in ["bert", "distilbert"]},
    # A norm after W^O rules out a circuit.
    **{f"families/{name}": ("words", SINGLE_STACK + DECODER_CASES[:1]) for name in ["gemma2", "gemma3-text", "olmo2"]},
    "families/qwen3-moe": ("words", SINGLE_STACK + DECODER_CASES + EXPERT_CASES),
    "families/qwen3-moe-unscaled": ("words", [case for case in SINGLE_STACK if "--estimate" in case[1]]),
    "families/modernbert": ("masked", SINGLE_STACK + DECODER_CASES),
    "families/modernbert-classifier": ("labels", SINGLE_STACK),
    **{
        f"families/{name}": ("words", shared_cases("dec.0", "dec.1") + ENCODER_DECODER_CASES)
        for name in ["t5", "t5-gated"]
    },
}


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [rounded(each) for each in value]
    return round(value, 6) + 0.0 if isinstance(value, float) else value  # adding turns -0.0 into 0.0


def main() -> None:
    torch.set_grad_enabled(False)
    sets = prompt_sets()
    (FIXTURES / "circuit-prompts").mkdir(exist_ok=True)
    for name, table in sets.items():
        with (FIXTURES / "circuit-prompts" / f"{name}.csv").open("w") as file:
            csv.writer(file, lineterminator="\n").writerows([("prompt", "answer", "wrong", "corrupted"), *table])
    lines = []
    for model, (stem, cases) in MODELS.items():
        reference = Reference(str(FIXTURES / model))
        for kind, command in cases:
            prompts = None if kind is None else f"circuit-prompts/{stem + kind if stem + kind in sets else stem}.csv"
            expected = reference.answer(FIXTURES / prompts if prompts else None, command.split())
            case = {"model": model, "prompts": prompts, "arguments": command.split(), "expected": rounded(expected)}
            lines.append(json.dumps(case, separators=(",", ":")))
    (FIXTURES / "circuits.json").write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
