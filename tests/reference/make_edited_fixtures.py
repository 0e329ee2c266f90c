"""Regenerates tests/fixtures/edited-checkpoints.json and patterns.json.

A case is one of the small checkpoints with some files changed, and what transformers then makes of a text.
"""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import hooks
import torch
from tokenizers import Regex, normalizers, pre_tokenizers
from transformers import AutoTokenizer

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
GPT2, BERT, DISTILBERT, T5, LLAMA = "gpt2-tiny", *(f"families/{n}" for n in ["bert", "distilbert", "t5", "llama"])
SETTINGS = "tokenizer_config.json"
IDS = [5, 17, 61, 42, 7]

# Each with its checkpoint, and JSON merge patches for its files.
TOKENIZER_CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "do_lower_case": (BERT, {SETTINGS: {"do_lower_case": False}}),
    "strip_accents": (BERT, {SETTINGS: {"strip_accents": False}}),
    "tokenize_chinese_chars": (BERT, {SETTINGS: {"tokenize_chinese_chars": False}}),
    "add_prefix_space": (GPT2, {SETTINGS: {"add_prefix_space": True}}),
    "added_tokens_decoder": (
        GPT2,
        {SETTINGS: {"added_tokens_decoder": {"320": {"content": "<new>", "special": True}}}},
    ),
    "lstrip": (
        GPT2,
        {SETTINGS: {"added_tokens_decoder": {"320": {"content": "<new>", "lstrip": True, "rstrip": True}}}},
    ),
    "added_tokens.json": (GPT2, {SETTINGS: {}, "added_tokens.json": {"<new>": 321, "lazy": 320}}),
    "special_tokens_map.json": (GPT2, {SETTINGS: {}, "special_tokens_map.json": {"pad_token": "<new>"}}),
    "GPT-2's class drops other stages": (GPT2, {SETTINGS: {}, "tokenizer.json": {"normalizer": {"type": "Lowercase"}}}),
}
TEXT = "The café is <new> a lazy dog早上 "

CONFIG_CASES: dict[str, tuple[str, dict[str, Any]]] = {
    "GPT-2's num_attention_heads": (GPT2, {"n_head": None, "num_attention_heads": 5}),
    "an alias beside its field": (GPT2, {"num_attention_heads": 1}),
    "GPT-2's num_hidden_layers": (GPT2, {"n_layer": None, "num_hidden_layers": 1}),
    "DistilBERT's num_attention_heads": (DISTILBERT, {"n_heads": None, "num_attention_heads": 5}),
    "T5's aliases": (T5, {"num_heads": None, "num_attention_heads": 3, "d_model": None, "hidden_size": 14}),
    "an empty rope_scaling": (LLAMA, {"rope_scaling": {}}),
}

PATTERNS = [r"\s*", r"a*", r"\b", r"\p{N}{1,3}+", r"^\w", r"\w$", r"[a-z&&[^aeiou]]+", r"\p{Han}+", r"[[a-c][0-9]]+"]
PATTERNS += [r"\h+", r"(?i)ß", r"(?m)a.b", r"[[:upper:]]", r"(?<=a|bc)."]
PATTERN_TEXTS = ["a banana 1234567 abc&[d]", "One\nline a\nb end\n", "早上好、こんにちは。STRASSE Éa"]


def merged(old: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    old = old if isinstance(old, dict) else {}
    kept = {key: value for key, value in old.items() if key not in patch}
    return kept | {key: merged(old.get(key), value) for key, value in patch.items() if value is not None}


def edited(scratch: Path, checkpoint: str, patches: dict[str, Any]) -> str:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    shutil.copytree(FIXTURES / checkpoint, folder, dirs_exist_ok=True)
    for name, patch in patches.items():
        old = json.loads((folder / name).read_text()) if (folder / name).exists() else {}
        (folder / name).write_text(json.dumps(merged(old, patch)))
    return str(folder)


def last_logits(folder: str) -> list[float]:
    model = hooks.load(folder)
    more = {"decoder_input_ids": torch.tensor([[0]])} if model.config.is_encoder_decoder else {}
    return [round(value, 6) for value in model(torch.tensor([IDS]), **more).logits[0, -1, :8].tolist()]


def write_lines(name: str, cases: list[dict[str, Any]]) -> None:
    lines = ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases)
    (FIXTURES / name).write_text(f"[\n{lines}\n]\n")


def main() -> None:
    torch.set_grad_enabled(False)
    cases = []
    with tempfile.TemporaryDirectory() as scratch:
        for name, (checkpoint, patches) in TOKENIZER_CASES.items():
            ids = AutoTokenizer.from_pretrained(edited(Path(scratch), checkpoint, patches))(TEXT).input_ids
            cases.append({"name": name, "checkpoint": checkpoint, "files": patches, "text": TEXT, "ids": ids})
        for name, (checkpoint, patch) in CONFIG_CASES.items():
            patches = {"config.json": patch}
            logits = last_logits(edited(Path(scratch), checkpoint, patches))
            cases.append({"name": name, "checkpoint": checkpoint, "files": patches, "ids": IDS, "logits": logits})
    write_lines("edited-checkpoints.json", cases)

    splits = [
        {
            "pattern": pattern,
            "text": text,
            "pieces": [piece for piece, _ in pre_tokenizers.Split(Regex(pattern), "isolated").pre_tokenize_str(text)],
            "replaced": normalizers.Replace(Regex(pattern), "_").normalize_str(text),
        }
        for pattern in PATTERNS
        for text in PATTERN_TEXTS
    ]
    write_lines("patterns.json", splits)


if __name__ == "__main__":
    main()
