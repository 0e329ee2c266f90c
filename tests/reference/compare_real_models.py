"""Compares the program named on the command line with Hugging Face on the real GPT-2 models, and with PyTorch."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import hooks
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from texts import harder_texts
from tokenizers import Tokenizer
from transformers import AutoTokenizer

TEXT = "After John and Mary went to the store, John gave a bottle of milk to"
TOKENIZERS = [
    "openai-community/gpt2",
    "distilbert/distilgpt2",
    "google-bert/bert-base-uncased",
    "distilbert/distilbert-base-uncased",
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "FacebookAI/roberta-base",
    "google-t5/t5-small",
    "google/flan-t5-small",
]
GAINS = {(0, 1): 0.0, (2, 2): 1.7, (4, 11): 0.25, (5, 5): 0.0}
PATTERN_TOLERANCE = 1e-4
LOGIT_TOLERANCE = 1e-3
RELATIVE_TOLERANCE = 1e-4  # of a tensor's largest value, for all the other activations


def call(program: str, *arguments: str) -> Any:
    return json.loads(subprocess.run([program, *arguments, "--json"], check=True, stdout=subprocess.PIPE).stdout)


def check(label: str, error: float, tolerance: float) -> bool:
    passed = error <= tolerance
    print(f"{'ok  ' if passed else 'FAIL'} {label}: {error:.2g} (limit {tolerance:g})")
    return passed


def compare_activations(program: str, name: str, scratch: Path) -> list[bool]:
    model = hooks.load(name)
    results = []
    for case, gains in [("undamped", {}), ("damped", GAINS)]:
        damp = [f"--damp={layer}.{head}={gain}" for (layer, head), gain in gains.items()]
        arguments = ["--model", name, "--bos", "--text", TEXT, *damp]
        ids = call(program, "trace", *arguments, "--out", str(scratch / "trace.safetensors"))["ids"]
        ours = load_file(scratch / "trace.safetensors")
        theirs, loss = hooks.run(model, ids, gains)
        errors = {key: float((ours[key] - values).abs().max()) for key, values in theirs.items()}
        patterns = max(error for key, error in errors.items() if key.endswith("pattern"))
        relative = max(error / float(theirs[key].abs().max()) for key, error in errors.items())
        results += [
            check(f"{name}, {case}, patterns", patterns, PATTERN_TOLERANCE),
            check(f"{name}, {case}, logits", errors["logits"], LOGIT_TOLERANCE),
            check(f"{name}, {case}, all {len(errors)} activations, relative", relative, RELATIVE_TOLERANCE),
            check(f"{name}, {case}, loss", abs(call(program, "predict", *arguments)["loss"] - loss), LOGIT_TOLERANCE),
        ]
    return results


def compare_tokens(program: str, name: str, tokenizer: Any, scratch: Path) -> bool:
    """5,000 strings in one text. A special token between them makes each be normalised and split by itself."""
    separator = next(iter(tokenizer.get_added_tokens_decoder().values())).content
    text = "." + separator.join(harder_texts(5000, seed=3)) + "."
    (scratch / "text.txt").write_text(text, encoding="utf-8")
    ours = call(program, "tokenize", "--model", name, "--file", str(scratch / "text.txt"))["ids"]
    tokenizer.no_truncation()
    theirs = tokenizer.encode(text).ids
    wrong = sum(a != b for a, b in zip(ours, theirs, strict=False)) + abs(len(ours) - len(theirs))
    return check(f"{Path(name).name}, differing token ids among {len(theirs)}", wrong, 0)


def compare_published_tokenizer(program: str, name: str, scratch: Path) -> bool:
    """transformers rebuilds some tokenizers in its own way, so tokenizer.json is the reference where there is one."""
    if name.endswith("sst-2-english"):
        return compare_tokens(program, name, AutoTokenizer.from_pretrained(name).backend_tokenizer, scratch)
    return compare_tokens(program, name, Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")), scratch)


def run_snippets(program: str, scratch: Path) -> list[bool]:
    """Runs the PyTorch code that the app offers to copy, and compares its output with the app's trace."""
    gpt2 = ["--model", "openai-community/gpt2", "--text", TEXT]
    sandbox = ["--steps", "30", "--text", "after the rain , Omar saw the keys"]
    cases = [
        ("GPT-2, damped", 9, [*gpt2, "--damp", "9.6=0", "--damp", "9.9=0.4"]),
        ("sandbox, no mask", 0, [*sandbox, "--no-mask"]),
        ("sandbox, not square", 1, [*sandbox, "--heads", "3", "--d-k", "10", "--layers", "2", "--damp", "1.2=2"]),
        ("sandbox, no scale or projection", 0, [*sandbox, "--no-scale", "--no-wo"]),
    ]
    results = []
    for label, layer, arguments in cases:
        data = scratch / 'a "layer".safetensors'
        variables: dict[str, Any] = {}
        exec(call(program, "code", *arguments, "--layer", str(layer), "--out", str(data))["code"], variables)
        call(program, "trace", *arguments, "--only", "*hook_attn_out", "--out", str(scratch / "trace.safetensors"))
        ours = load_file(scratch / "trace.safetensors")[f"blocks.{layer}.hook_attn_out"]
        results.append(
            check(f"PyTorch snippet, {label}", float((variables["out"][0].detach() - ours).abs().max()), 1e-4)
        )
    return results


def compare_saved_model(program: str, name: str, scratch: Path) -> bool:
    """Loads a damped checkpoint in transformers, with no hooks, and compares it with the app's damped run."""
    damp = [f"--damp={layer}.{head}={gain}" for (layer, head), gain in GAINS.items()]
    folder, trace = str(scratch / "damped"), str(scratch / "trace.safetensors")
    call(program, "save", "--model", name, *damp, "--out", folder)
    call(program, "trace", "--model", name, *damp, "--text", TEXT, "--only", "logits", "--out", trace)
    theirs = hooks.load(folder)(**AutoTokenizer.from_pretrained(folder)(TEXT, return_tensors="pt")).logits[0].detach()
    return check("saved damped checkpoint", float((theirs - load_file(trace)["logits"]).abs().max()), LOGIT_TOLERANCE)


def main() -> None:
    program = sys.argv[1]
    results = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in ["openai-community/gpt2", "distilbert/distilgpt2"]:
            results += compare_activations(program, name, scratch)
        results += [compare_published_tokenizer(program, name, scratch) for name in TOKENIZERS]
        sandbox = scratch / "sandbox"
        call(program, "train", "--steps", "1", "--out", str(sandbox))
        tokenizer = Tokenizer.from_file(str(sandbox / "tokenizer.json"))
        results.append(compare_tokens(program, str(sandbox), tokenizer, scratch))
        results.append(compare_saved_model(program, "openai-community/gpt2", scratch))
        results += run_snippets(program, scratch)
    print(f"{sum(results)} passed, {results.count(False)} failed")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
