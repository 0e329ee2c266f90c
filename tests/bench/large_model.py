"""Times the program on a random checkpoint of Llama 3 8B's shape, which it makes in the folder that it is given.

    .tools/ci/bin/python tests/bench/large_model.py FOLDER

It takes 16 GB of disk and of memory. Delete the folder afterwards. The tokenizer is SmolLM2's.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import save_file
from transformers import LlamaConfig, LlamaForCausalLM

ROOT = Path(__file__).resolve().parents[2]
CONFIG = LlamaConfig(
    vocab_size=128256,
    intermediate_size=14336,
    num_key_value_heads=8,
    max_position_embeddings=8192,
    rope_theta=5e5,
    rms_norm_eps=1e-5,
    architectures=["LlamaForCausalLM"],
    bos_token_id=1,
    eos_token_id=2,
)
BLOCK_WEIGHTS = 32 * 4096 * (2 * 4096 + 2 * 1024 + 3 * 14336)  # each is one multiply-add for a token
NAMES = ["John", "Mary", "Tom", "Anna", "Paul", "Sarah", "Mark", "Lisa", "John"]


def make_checkpoint(folder: Path) -> None:
    """A shard at a time. Each matrix is a stretch of one pool of random numbers, from a place of its own."""
    torch.manual_seed(0)
    with torch.device("meta"):
        shapes = {name: values.shape for name, values in LlamaForCausalLM(CONFIG).state_dict().items()}
    pool = (0.02 * torch.randn(2**29 + 2**24)).bfloat16()
    shards = {
        name: f"model-{name.split('.')[2] if 'layers' in name else name.split('.')[-2]}.safetensors" for name in shapes
    }
    folder.mkdir(parents=True)
    for shard in set(shards.values()):
        tensors = {}
        for name in (name for name in shapes if shards[name] == shard):
            first = int(torch.randint(len(pool) - shapes[name].numel(), ()))
            values = pool[first : first + shapes[name].numel()].view(shapes[name])
            tensors[name] = values + (1 if "norm" in name else 0)
        save_file(tensors, folder / shard, {"format": "pt"})
    (folder / "model.safetensors.index.json").write_text(json.dumps({"metadata": {}, "weight_map": shards}))
    shutil.copy(hf_hub_download("HuggingFaceTB/SmolLM2-135M-Instruct", "tokenizer.json"), folder)
    CONFIG.save_pretrained(folder)


def measure(*arguments: Any) -> tuple[Any, float, int]:
    """What the program prints, its seconds, and the most bytes that it held."""
    with tempfile.TemporaryFile() as printed:
        start = time.monotonic()
        process = subprocess.Popen([ROOT / "build/llm-explorer", *map(str, arguments), "--json"], stdout=printed)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"{arguments[0]} failed")
        printed.seek(0)
        return json.load(printed), time.monotonic() - start, 1024 * usage.ru_maxrss


def main() -> None:
    folder = Path(sys.argv[1])
    if not folder.exists():
        make_checkpoint(folder)
    size = sum(shard.stat().st_size for shard in folder.glob("*.safetensors"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limits = json.loads(subprocess.check_output([ROOT / "build/limits-bench"]))
    print(f"{size / 1e9:.2f} GB of weights; the machine has {memory / 1e9:.1f} GB, and reaches {limits}")

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        prompts = [
            f"When {a} and {b} went to the store, {b} gave a drink to" for a, b in zip(NAMES, NAMES[1:], strict=False)
        ]
        rows = [
            json.dumps({"prompt": text, "answer": a, "wrong": b})
            for text, a, b in zip(prompts, NAMES, NAMES[1:], strict=False)
        ]
        (scratch / "prompts.jsonl").write_text("\n".join(rows))
        (scratch / "text.txt").write_text(" ".join((ROOT / "assets/texts/sample.txt").read_text().split()[:800]))
        tokens = {
            work: sum(len(measure("tokenize", "--model", folder, "--text", text)[0]["ids"]) for text in texts)
            for work, texts in {"estimate": prompts, "scan": [(scratch / "text.txt").read_text()]}.items()
        }
        sweep = ["sweep", "--prompts", scratch / "prompts.jsonl", "--estimate", "--confirm", "0"]
        works: list[tuple[str, list[Any], int]] = [
            ("Opening, and one token", ["score", "--prompts", scratch / "one.csv", "--ablate", "0.0"], 0),
            (
                f"The estimate, {tokens['estimate']} tokens",
                [*sweep, "--out", scratch / "run.json"],
                2 * tokens["estimate"],
            ),
            (
                f"A scan of {tokens['scan']} tokens",
                ["scan", "--corpus", scratch / "text.txt", "--out", scratch / "scan.json"],
                tokens["scan"],
            ),
        ]
        (scratch / "one.csv").write_text("prompt,answer,wrong\nHello,there,you\n")
        for title, arguments, passes in works:
            _, seconds, held = measure(*arguments, "--model", folder)
            floor = 2e-9 * passes * BLOCK_WEIGHTS / limits["gflops"]
            print(
                f"{title}: {seconds:.1f} s, of which the products need {floor:.1f} at the limit; "
                f"{held / 1e9:.2f} GB, {held / size:.3f} times the weights, {held / memory:.0%} of the machine"
            )


if __name__ == "__main__":
    main()
