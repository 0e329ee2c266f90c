"""Runs a Hugging Face GPT-2 and records its activations under the names that `llm-explorer trace` uses."""

from collections.abc import Callable
from typing import Any

import torch
from transformers import AutoModelForCausalLM

Gains = dict[tuple[int, int], float]
Trace = dict[str, torch.Tensor]


def load(source: str) -> Any:
    return AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32, attn_implementation="eager").eval()


def hook_block(block: Any, layer: int, heads: int, gains: Gains, trace: Trace) -> list[Any]:
    def keep(name: str, values: torch.Tensor) -> None:
        trace[f"blocks.{layer}.{name}"] = values.contiguous().clone()

    def keep_input(name: str) -> Callable[..., None]:
        return lambda _module, inputs: keep(name, inputs[0][0])

    def keep_output(name: str) -> Callable[..., None]:
        return lambda _module, _inputs, output: keep(name, (output[0] if isinstance(output, tuple) else output)[0])

    def keep_qkv(_module: Any, _inputs: Any, output: torch.Tensor) -> None:
        for name, part in zip("qkv", output[0].chunk(3, dim=-1), strict=True):
            keep(f"attn.hook_{name}", part.unflatten(-1, (heads, -1)))

    def damp(module: Any, inputs: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
        z = inputs[0][0].unflatten(-1, (heads, -1))  # [pos, head, d_k]
        keep("attn.hook_z", z)
        z = z * torch.tensor([gains.get((layer, head), 1.0) for head in range(heads)])[:, None]
        keep("attn.hook_result", torch.einsum("phk,hkd->phd", z, module.weight.unflatten(0, (heads, -1))))
        return (z.flatten(1)[None],)

    return [
        block.ln_1.register_forward_pre_hook(keep_input("hook_resid_pre")),
        block.ln_1.register_forward_hook(keep_output("ln1.hook_out")),
        block.attn.c_attn.register_forward_hook(keep_qkv),
        block.attn.c_proj.register_forward_pre_hook(damp),
        block.attn.c_proj.register_forward_hook(keep_output("hook_attn_out")),
        block.ln_2.register_forward_pre_hook(keep_input("hook_resid_mid")),
        block.ln_2.register_forward_hook(keep_output("ln2.hook_out")),
        block.mlp.c_fc.register_forward_hook(keep_output("mlp.hook_pre")),
        block.mlp.c_proj.register_forward_pre_hook(keep_input("mlp.hook_post")),
        block.mlp.register_forward_hook(keep_output("hook_mlp_out")),
        block.register_forward_hook(keep_output("hook_resid_post")),
    ]


def run(model: Any, ids: list[int], gains: Gains) -> tuple[Trace, float]:
    """Gives the activations and the mean next-token loss."""
    trace: Trace = {}
    handles = [
        handle
        for layer, block in enumerate(model.transformer.h)
        for handle in hook_block(block, layer, model.config.n_head, gains, trace)
    ]
    with torch.no_grad():
        batch = torch.tensor([ids])
        output = model(batch, labels=batch, output_attentions=True, use_cache=False)
    for handle in handles:
        handle.remove()
    for layer, pattern in enumerate(output.attentions):
        trace[f"blocks.{layer}.attn.hook_pattern"] = pattern[0].contiguous()
    trace["logits"] = output.logits[0].contiguous()
    return trace, float(output.loss)
