"""The benchmark's work, as one would do it in a notebook. All but training runs in inference mode."""

import csv
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from one_dnn import with_packed_weights
from torch import nn
from transformers import AutoModelForCausalLM, AutoTokenizer

GPT2 = "openai-community/gpt2"
SENTENCE_LENGTH = 21  # the sandbox's mean, rounded down: with no padding, PyTorch gets no more tokens than we do

FIRST_PREDICTION = f"""
import sys, torch
from transformers import AutoModelForCausalLM, AutoTokenizer
torch.set_num_threads(int(sys.argv[1]))
ids = AutoTokenizer.from_pretrained("{GPT2}")(sys.argv[2], return_tensors="pt")
with torch.inference_mode():
    print(AutoModelForCausalLM.from_pretrained("{GPT2}")(**ids, logits_to_keep=1).logits.argmax())
"""


def seconds_for(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def load() -> Any:
    """With whichever library does its products faster, on a batch of the size of a sweep's."""
    plain, packed = (
        AutoModelForCausalLM.from_pretrained(GPT2, dtype=torch.float32, attn_implementation="sdpa").eval()
        for _ in range(2)
    )

    def seconds(model: Any) -> float:
        ids = torch.zeros(32, 16, dtype=torch.long)
        return min(seconds_for(lambda: model(ids, logits_to_keep=1, use_cache=False)) for _ in range(3))

    return min(plain.requires_grad_(False), with_packed_weights(packed), key=seconds)


def sweep(model: Any, prompts: Path) -> list[float]:
    """Each head's effect on the logit difference, with all prompts in one batch."""
    tokenizer = AutoTokenizer.from_pretrained(GPT2)
    rows = list(csv.DictReader(prompts.read_text(encoding="utf-8-sig").splitlines()))
    ids = tokenizer([tokenizer.bos_token + row["prompt"] for row in rows], return_tensors="pt").input_ids
    words = torch.tensor([[tokenizer.encode(" " + row[key])[0] for key in ["answer", "wrong"]] for row in rows])

    def metric() -> float:
        logits = model(ids, logits_to_keep=1, use_cache=False).logits[:, -1].gather(1, words)
        return float((logits[:, 0] - logits[:, 1]).mean())

    def mute(head: int) -> Callable[..., None]:
        def hook(_module: Any, inputs: tuple[torch.Tensor]) -> None:
            inputs[0][..., 64 * head : 64 * (head + 1)] = 0

        return hook

    baseline = metric()
    effects = []
    for block in model.transformer.h:
        for head in range(12):
            with block.attn.c_proj.register_forward_pre_hook(mute(head)):
                effects.append(metric() - baseline)
    return effects


def training_seconds(config: dict[str, Any], length: int = SENTENCE_LENGTH) -> float:
    """The sandbox of that config.json, on random tokens, which take as long as its own."""
    width, words = config["d_model"], config["vocab_size"]
    tokens, places = nn.Embedding(words, width), nn.Embedding(config["context"], width)
    blocks = [
        nn.TransformerEncoderLayer(
            width, config["heads"], config["d_ff"], dropout=0, activation="gelu", batch_first=True, norm_first=True
        )
        for _ in range(config["layers"])
    ]
    head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, words, bias=False))
    parameters = list(nn.ModuleList([tokens, places, *blocks, head]).parameters())
    optimizer = torch.optim.AdamW(parameters, lr=0.008, betas=(0.9, 0.98), weight_decay=0.1, fused=True)
    future = nn.Transformer.generate_square_subsequent_mask(length)
    batches = torch.randint(words, (config["steps"], 32, length + 1))

    def train() -> None:
        for ids in batches:
            stream = tokens(ids[:, :-1]) + places.weight[:length]
            for block in blocks:
                stream = block(stream, future, is_causal=True)
            optimizer.zero_grad()
            nn.functional.cross_entropy(head(stream).flatten(0, 1), ids[:, 1:].flatten()).backward()
            nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            optimizer.step()

    return seconds_for(train)
