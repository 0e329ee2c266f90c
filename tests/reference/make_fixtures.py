"""Regenerates the PyTorch and Hugging Face references in tests/fixtures/.

Run it as `.tools/ci/bin/python tests/reference/make_fixtures.py`.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import hooks
import torch
from safetensors.torch import save_file
from texts import awkward_texts
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import GPT2Config, GPT2LMHeadModel, TemperatureLogitsWarper, TopKLogitsWarper, TopPLogitsWarper

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
VOCABULARY = 320
IDS = [0, 17, 301, 42, 42, 259, 7, 128, 319]
GAINS = {"0.1": 0.0, "0.2": 0.35, "1.0": 2.0}


def randomize(module: Any) -> None:
    """At the default initialisation, and with zero biases, even a wrong formula would pass."""
    with torch.no_grad():
        for name, parameter in module.named_parameters():
            parameter.normal_(1.0 if "ln_" in name and name.endswith("weight") else 0.0, 0.3)


def make_attention() -> None:
    """Twelve wide with three heads as nn.MultiheadAttention, and with three heads of five, which it cannot express."""
    x = torch.randn(7, 12)
    tensors = {"x": x}

    def keep_weights(case: str, weights: list[torch.Tensor], biases: list[torch.Tensor]) -> None:
        for name, weight, bias in zip(["query", "key", "value", "output"], weights, biases, strict=True):
            tensors[f"{case}.{name}.weight"] = weight.T
            tensors[f"{case}.{name}.bias"] = bias

    module = torch.nn.MultiheadAttention(12, 3)
    randomize(module)
    for case, mask in [("causal", torch.ones(7, 7).triu(1).bool()), ("unmasked", None)]:
        keep_weights(
            case,
            [*module.in_proj_weight.chunk(3), module.out_proj.weight],
            [*module.in_proj_bias.chunk(3), module.out_proj.bias],
        )
        tensors[f"{case}.out"], tensors[f"{case}.pattern"] = module(x, x, x, attn_mask=mask, average_attn_weights=False)

    linears = torch.nn.ModuleList([*(torch.nn.Linear(12, 15) for _ in range(3)), torch.nn.Linear(15, 12)])
    randomize(linears)
    keep_weights("oblong", [linear.weight for linear in linears], [linear.bias for linear in linears])
    q, k, v = (linear(x).unflatten(-1, (3, 5)).transpose(0, 1) for linear in linears[:3])
    heads = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    tensors["oblong.out"] = linears[3](heads.transpose(0, 1).flatten(1))
    save_file(
        {name: t.detach().contiguous().clone() for name, t in tensors.items()}, FIXTURES / "attention.safetensors"
    )


def make_gpt2(name: str, dtype: torch.dtype, bare: bool = False, shard_size: str = "1GB", **options: Any) -> None:
    """With `bare`, tensor names lack "transformer.", as in openai-community/gpt2."""
    folder = FIXTURES / name
    shutil.rmtree(folder, ignore_errors=True)
    sizes = {"vocab_size": VOCABULARY, "n_positions": 24, "n_embd": 15, "n_head": 3, "n_layer": 2}
    model = GPT2LMHeadModel(GPT2Config(**sizes, bos_token_id=0, eos_token_id=0, **options))
    randomize(model)
    (model.transformer if bare else model).to(dtype).save_pretrained(folder, max_shard_size=shard_size)
    (folder / "generation_config.json").unlink(missing_ok=True)

    expected: hooks.Trace = {}
    for case, gains in [("undamped", {}), ("damped", GAINS)]:
        trace, loss = hooks.run(hooks.load(str(folder)), IDS, gains)
        expected |= {f"{case}.{key}": values for key, values in trace.items()}
        expected[f"loss.{case}"] = torch.tensor([loss])
    save_file(expected, FIXTURES / f"{name}.expected.safetensors")


def last_logits(model: Any, off: str) -> torch.Tensor:
    """GPT-2 from the checkpoint's own modules, with one part switched off."""
    gpt = model.transformer
    stream = gpt.wte.weight[IDS] + (0 if off == "position" else gpt.wpe.weight[: len(IDS)])
    for block in gpt.h:
        qkv = block.attn.c_attn(stream if off == "norm" else block.ln_1(stream))
        q, k, v = (part.unflatten(-1, (model.config.n_head, -1)).transpose(0, 1) for part in qkv.chunk(3, -1))
        scale = 1.0 if off == "scale" else None
        heads = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=off != "mask", scale=scale)
        concat = heads.transpose(0, 1).flatten(1)
        update = concat + block.attn.c_proj.bias if off == "wo" else block.attn.c_proj(concat)
        stream = update if off == "residual" else stream + update
        wide = block.mlp.c_fc(stream if off == "norm" else block.ln_2(stream))
        update = block.mlp.c_proj(wide.relu() if off == "relu" else block.mlp.act(wide))
        stream = update if off == "residual" else stream + update
    logits: torch.Tensor = model.lm_head(gpt.ln_f(stream[-1:]))
    return logits


def make_switches() -> None:
    model = hooks.load(str(FIXTURES / "gpt2-tiny"))
    trace, _ = hooks.run(model, IDS, {})
    torch.testing.assert_close(last_logits(model, "nothing"), trace["logits"][-1:])
    expected = {off: last_logits(model, off) for off in ["position", "scale", "mask", "wo", "residual", "norm", "relu"]}

    scores = trace["logits"][-1:]
    for warper in [TemperatureLogitsWarper(0.7), TopKLogitsWarper(12), TopPLogitsWarper(0.8)]:
        scores = warper(None, scores)
    expected["sampling"] = scores.softmax(-1)
    expected["lens.0"] = model.lm_head(model.transformer.ln_f(trace["blocks.0.hook_resid_post"][-1:]))
    table = model.transformer.wte.weight
    expected["cosines.17"] = torch.cosine_similarity(table, table[17:18])
    save_file({name: values.detach() for name, values in expected.items()}, FIXTURES / "gpt2-tiny.switches.safetensors")


def make_tokenizer() -> None:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(vocab_size=VOCABULARY, initial_alphabet=alphabet, special_tokens=["<|endoftext|>"])
    tokenizer.train_from_iterator(awkward_texts(2000, seed=1), trainer)
    tokenizer.save(str(FIXTURES / "gpt2-tiny" / "tokenizer.json"), pretty=False)
    cases = [json.dumps({"text": text, "ids": tokenizer.encode(text).ids}) for text in awkward_texts(150, seed=2)]
    (FIXTURES / "gpt2-tiny.tokens.json").write_text("[\n" + ",\n".join(cases) + "\n]\n")


def main() -> None:
    torch.manual_seed(0)
    make_attention()
    make_gpt2("gpt2-tiny", torch.float32)
    make_gpt2("gpt2-float16-bare", torch.float16, bare=True, activation_function="relu", scale_attn_weights=False)
    make_gpt2(
        "gpt2-bfloat16-sharded",
        torch.bfloat16,
        shard_size="16KB",
        activation_function="gelu",
        n_inner=23,
        tie_word_embeddings=False,
        scale_attn_by_inverse_layer_idx=True,
    )
    make_switches()
    make_tokenizer()


if __name__ == "__main__":
    main()
