"""Compares the program named on the command line with Hugging Face on the real models, and with PyTorch.

With --quick after it, each model scores fewer awkward pairs, and only the small checkpoints read real text.
"""

import sys
import tempfile
from pathlib import Path
from typing import Any

import hooks
import torch
from checks import LOGIT_TOLERANCE, PYTHIA, call, check, tolerance_for
from compare_descent import compare_descent
from compare_lesson import compare_lesson, compare_normed_votes, compare_votes
from compare_real_text import SMALL, compare_real_text, usual_sources
from compare_scoring import compare_awkward_pairs, compare_greater_than
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors.torch import load_file
from texts import harder_texts
from tokenizers import Tokenizer
from transformers import AutoTokenizer

FAMILIES = Path(__file__).resolve().parent.parent / "fixtures" / "families"
TEXT = "After John and Mary went to the store, John gave a bottle of milk to"
BERT = "google-bert/bert-base-uncased"
T5 = "google-t5/t5-small"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODERN = "answerdotai/ModernBERT-base"
MASKED = "Paris is the [MASK] of France."
GERMAN = "translate English to German: The house is wonderful."
GAINS = {"0.1": 0.0, "2.2": 1.7, "4.5": 0.25, "5.5": 0.0}
STACKED_GAINS = {"enc.0.1": 0.0, "enc.4.2": 1.7, "dec.1.5": 0.25, "cross.3.3": 0.0, "cross.5.0": 0.5}
DECODER_IDS = [0, 644, 4598, 229]
# Each model with its input. One of T5's outruns its table of distances, and ModernBERT's its window.
MODELS = {
    "openai-community/gpt2": ["--bos", "--text", TEXT],
    "distilbert/distilgpt2": ["--bos", "--text", TEXT],
    BERT: ["--text", "Where is the Louvre?", "--pair", MASKED],
    "distilbert/distilbert-base-uncased": ["--text", MASKED],
    SENTIMENT: ["--text", "The film started slowly, but the ending was wonderful."],
    "FacebookAI/roberta-base": ["--text", "Where is the Louvre?", "--pair", MASKED.replace("[MASK]", "<mask>")],
    T5: ["--text", GERMAN + f" {TEXT} her." * 8],
    "google/flan-t5-small": ["--text", GERMAN],
    SMOL: ["--text", TEXT],
    PYTHIA: ["--text", TEXT],
    MODERN: ["--text", f"{TEXT} her. " * 9 + MASKED],
}
PATTERN_TOLERANCE = 1e-4
RELATIVE_TOLERANCE = 1e-4  # of a tensor's largest value, for all the other activations


def damping(gains: hooks.Gains) -> list[str]:
    return [f"--damp={head}={gain}" for head, gain in gains.items()]


def compare_activations(program: str, name: str, scratch: Path) -> list[bool]:
    model = hooks.load_exact(name) if name == PYTHIA else hooks.load(name)
    given = ["--model", name, *MODELS[name]]
    more = {}
    results = []
    if model.config.is_encoder_decoder:
        given.append("--decoder-ids=" + ",".join(map(str, DECODER_IDS)))
        more["decoder_input_ids"] = DECODER_IDS
    if "--pair" in given:
        pair = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).encode(given[3], given[5])
        more["token_type_ids"] = pair.type_ids
        results.append(check(f"{name}, a pair's ids", call(program, "tokenize", *given)["ids"] != pair.ids, 0))
    for case, gains in [("undamped", {}), ("damped", STACKED_GAINS if model.config.is_encoder_decoder else GAINS)]:
        arguments = [*given, *damping(gains)]
        ids = call(program, "trace", *arguments, "--out", str(scratch / "trace.safetensors"))["ids"]
        ours = load_file(scratch / "trace.safetensors")
        theirs, loss = hooks.run(model, ids, gains, **more)
        errors = {key: float((ours[key] - values).abs().max()) for key, values in theirs.items()}
        patterns = max(error for key, error in errors.items() if key.endswith("pattern"))
        relative = max(error / float(theirs[key].abs().max()) for key, error in errors.items())
        results += [
            check(f"{name}, {case}, patterns", patterns, tolerance_for(name, PATTERN_TOLERANCE)),
            check(f"{name}, {case}, logits", errors["logits"], tolerance_for(name)),
            check(
                f"{name}, {case}, all {len(errors)} activations, relative",
                relative,
                tolerance_for(name, RELATIVE_TOLERANCE),
            ),
        ]
        if loss is not None:
            results.append(
                check(
                    f"{name}, {case}, loss",
                    abs(call(program, "predict", *arguments)["loss"] - loss),
                    tolerance_for(name),
                )
            )
    return results


def compare_published_figures(program: str, scratch: Path) -> list[bool]:
    top = call(program, "predict", "--model", BERT, "--text", MASKED)["top"][0]
    german = call(program, "predict", "--model", T5, "--text", GERMAN, "--generate", "20")["text"]

    # Clark et al. found that in BERT's head 7.9, the word that a direct object attends to most is its verb
    # 87% of the time. As there, [CLS] and [SEP] do not count as words.
    cases = [
        ("She opened the door.", 4, 2),
        ("The children ate a large cake today.", 6, 3),
        ("We will sell our old house soon.", 6, 3),
        ("Yesterday he wrote three letters.", 5, 3),
        ("They finally found the missing keys there.", 6, 3),
    ]
    trace, name = str(scratch / "trace.safetensors"), "blocks.7.attn.hook_pattern"
    misses = 0
    for text, noun, verb in cases:
        call(program, "trace", "--model", BERT, "--text", text, "--only", name, "--out", trace)
        misses += int(load_file(trace)[name][9, noun, 1:-1].argmax()) + 1 != verb
    return [
        check(f"BERT fills in{top['token']}", abs(top["probability"] - 0.9969) + (top["token"] != " capital"), 1e-4),
        check(f"T5 writes {german}", german != "Das Haus ist wunderbar.", 0),
        check(f"objects that do not look most at their verbs in BERT's head 7.9, of {len(cases)}", misses, 1),
    ]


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
    return compare_tokens(program, name, AutoTokenizer.from_pretrained(name).backend_tokenizer, scratch)


def run_snippets(program: str, scratch: Path) -> list[bool]:
    """Runs the PyTorch code that the app offers to copy, and compares its output with the app's trace."""
    gpt2 = ["--model", "openai-community/gpt2", "--text", TEXT]
    sandbox = ["--steps", "30", "--text", "after the rain , Omar saw the keys"]
    t5 = ["--model", str(FAMILIES / "t5"), "--text", "the lazy dog", "--decoder-ids", "0,9,31", "--damp=cross.1.0=0"]
    names = {
        "enc.1": "encoder.1.hook_attn_out",
        "dec.1": "decoder.1.hook_attn_out",
        "cross.1": "decoder.1.hook_cross_attn_out",
    }
    cases: list[tuple[str, int | str, list[str]]] = [
        ("GPT-2, damped", 9, [*gpt2, "--damp", "9.6=0", "--damp", "9.9=0.4"]),
        ("sandbox, no mask", 0, [*sandbox, "--no-mask"]),
        ("sandbox, not square", 1, [*sandbox, "--heads", "3", "--d-k", "10", "--layers", "2", "--damp", "1.2=2"]),
        ("sandbox, no scale or projection", 0, [*sandbox, "--no-scale", "--no-wo"]),
        ("the worked model", 0, ["--model", "worked", "--text", "yesterday the keys near the dog"]),
        ("BERT", 1, ["--model", str(FAMILIES / "bert"), "--text", "the [MASK] dog"]),
        ("Llama", 1, ["--model", str(FAMILIES / "llama"), "--text", "the lazy dog", "--damp", "1.4=0.3"]),
        ("Qwen3", 0, ["--model", str(FAMILIES / "qwen3"), "--text", "the lazy dog"]),
        ("GPT-NeoX", 1, ["--model", str(FAMILIES / "gpt-neox"), "--text", "the lazy dog"]),
        *(
            (name, layer, ["--model", str(FAMILIES / name), "--text", "the lazy dog is quick", f"--damp={layer}.1=0.3"])
            for name, layer in [
                ("mistral", 1),
                ("gemma2", 0),
                ("gemma3", 1),
                ("olmo2", 1),
                ("phi3", 0),
                ("modernbert", 1),
            ]
        ),
        *((f"T5, {layer}", layer, t5) for layer in ["enc.1", "dec.1", "cross.1"]),
    ]
    results = []
    for label, layer, arguments in cases:
        data = scratch / 'a "layer".safetensors'
        variables: dict[str, Any] = {}
        exec(call(program, "code", *arguments, "--layer", str(layer), "--out", str(data))["code"], variables)
        call(program, "trace", *arguments, "--only", "*attn_out", "--out", str(scratch / "trace.safetensors"))
        ours = load_file(scratch / "trace.safetensors")[names.get(str(layer), f"blocks.{layer}.hook_attn_out")]
        results.append(
            check(f"PyTorch snippet, {label}", float((variables["out"][0].detach() - ours).abs().max()), 1e-4)
        )
    return results


def compare_saved_model(program: str, name: str, scratch: Path) -> bool:
    """Loads a damped checkpoint in transformers, with no hooks, and compares it with the app's damped run."""
    damp = damping(GAINS)
    folder, trace = str(scratch / Path(name).name), str(scratch / "trace.safetensors")
    call(program, "save", "--model", name, *damp, "--out", folder)
    call(program, "trace", "--model", name, *damp, "--text", TEXT, "--only", "logits", "--out", trace)
    theirs = hooks.load(folder)(**AutoTokenizer.from_pretrained(folder)(TEXT, return_tensors="pt")).logits[0].detach()
    return check(f"{name}, saved damped", float((theirs - load_file(trace)["logits"]).abs().max()), LOGIT_TOLERANCE)


def main() -> None:
    torch.set_grad_enabled(False)
    program, quick = sys.argv[1], sys.argv[2:] == ["--quick"]
    results = []
    skipped = 0
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in MODELS:
            if name in (SMOL, PYTHIA, MODERN) and not try_to_load_from_cache(name, "model.safetensors"):
                print(f"skipped {name}: it is not in the cache")
                skipped += 1
                continue
            results += compare_activations(program, name, scratch)
            results.append(compare_published_tokenizer(program, name, scratch))
            results += compare_awkward_pairs(program, name, scratch, 40 if quick else 200)
            if name == SMOL:
                results += compare_votes(program, name)
        results += [compare_normed_votes(program, str(FAMILIES / name)) for name in ["gemma2", "olmo2"]]
        results += compare_greater_than(program, scratch)
        results += compare_published_figures(program, scratch)
        sandbox = scratch / "sandbox"
        call(program, "train", "--steps", "1", "--out", str(sandbox))
        tokenizer = Tokenizer.from_file(str(sandbox / "tokenizer.json"))
        results.append(compare_tokens(program, str(sandbox), tokenizer, scratch))
        results += [compare_saved_model(program, name, scratch) for name in ["distilbert/distilgpt2", SENTIMENT]]
        results += run_snippets(program, scratch)
        results += compare_lesson(program, scratch)
        results += compare_descent(program, scratch)
        results += compare_real_text(program, SMALL if quick else usual_sources())
        call(
            program,
            "train",
            "--task",
            str(Path(__file__).parents[2] / "docs" / "experiments.md"),
            "--steps",
            "1",
            "--out",
            str(sandbox),
        )
        results.append(
            compare_tokens(program, str(sandbox), Tokenizer.from_file(str(sandbox / "tokenizer.json")), scratch)
        )
    print(f"{sum(results)} passed, {results.count(False)} failed, {skipped} models skipped")
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
