"""Compares what the lesson says of a model (votes, links, the written-out code) with Hugging Face."""

import json
import subprocess
from pathlib import Path
from typing import Any

import hooks
import torch
from checks import LOGIT_TOLERANCE, call, check
from transformers import AutoTokenizer

GPT2 = "openai-community/gpt2"
TEXT = "The keys to the cabinet near the old door"
GAINS = {"0.1": 0.0, "9.6": 0.4, "11.8": 1.5}
DAMPING = [f"--damp={head}={gain}" for head, gain in GAINS.items()]


def run_reference(name: str) -> tuple[Any, hooks.Trace]:
    model = hooks.load(name)
    return model, hooks.run(model, AutoTokenizer.from_pretrained(name)(TEXT)["input_ids"], GAINS)[0]


def compare_normed_votes(program: str, name: str) -> bool:
    """With a norm after W^O, and a cap. A head's vote passes both norms with their divisors held."""
    model, ids = hooks.load(name), [2, 17, 61, 42, 7]
    trace = hooks.run(model, ids, {"1.1": 0.4})[0]
    ours = call(program, "explain", "--model", name, "--ids", ",".join(map(str, ids)), "--damp=1.1=0.4")
    word, rival = ours["ids"]

    def held(norm: Any, whole: torch.Tensor) -> torch.Tensor:
        return hooks.scale_of(norm) * (whole.square().mean() + model.config.rms_norm_eps).rsqrt()

    last = trace[f"blocks.{len(model.model.layers) - 1}.hook_resid_post"][-1]
    direction = held(model.model.norm, last) * (model.lm_head.weight[word] - model.lm_head.weight[rival])
    pushes = {part["name"]: part["push"] for part in ours["parts"]}
    errors = [abs(sum(pushes.values()) - float(trace["logits"][-1, word] - trace["logits"][-1, rival]))]
    for layer in hooks.layers_of(model):
        factors = held(layer.output_norm, trace[f"{layer.block}.ln1_post.hook_in"][-1])
        votes = trace[f"{layer.block}.attn.hook_result"][-1] * factors @ direction
        errors += [abs(pushes[f"{layer.heads}.{head}"] - float(vote)) for head, vote in enumerate(votes)]
    return check(f"{Path(name).name}, the heads' votes and the sum of all", max(errors), 1e-4)


def compare_votes(program: str, name: str) -> list[bool]:
    """A vote is a part's write to the last row, read through the final norm, scale held, and the unembedding."""
    model, trace = run_reference(name)
    ours = call(program, "explain", "--model", name, "--text", TEXT, *DAMPING)
    word, rival = ours["ids"]
    blocks = range(model.config.num_hidden_layers)
    last = trace[f"blocks.{blocks[-1]}.hook_resid_post"][-1]
    centres = name == GPT2
    norm = model.transformer.ln_f if centres else model.model.norm
    epsilon = norm.eps if centres else norm.variance_epsilon

    def centred(row: torch.Tensor) -> torch.Tensor:
        return row - row.mean() if centres else row

    scale = (centred(last).square().mean() + epsilon).rsqrt()
    direction = scale * norm.weight * (model.lm_head.weight[word] - model.lm_head.weight[rival])
    writes = {"embedding": trace["blocks.0.hook_resid_pre"][-1]}
    for block in blocks:
        writes |= {f"{block}.{head}": row for head, row in enumerate(trace[f"blocks.{block}.attn.hook_result"][-1])}
        writes[f"mlp.{block}"] = trace[f"blocks.{block}.hook_mlp_out"][-1]

    pushes = {part["name"]: part["push"] for part in ours["parts"]}
    worst = max(abs(pushes[part] - float(centred(row) @ direction)) for part, row in writes.items())
    lead = float(trace["logits"][-1, word] - trace["logits"][-1, rival])
    return [
        check(f"{name}, the votes of {len(writes)} parts", worst, LOGIT_TOLERANCE),
        check(f"{name}, the sum of the votes", abs(sum(pushes.values()) - lead), LOGIT_TOLERANCE),
    ]


def compare_links(program: str, trace: hooks.Trace) -> bool:
    heads = call(program, "links", "--model", GPT2, "--text", TEXT, *DAMPING, "--from", "8", "--to", "1")["heads"]
    theirs = torch.stack([trace[f"blocks.{block}.attn.hook_pattern"][:, 8, 1] for block in range(12)])
    ours = torch.zeros_like(theirs)
    for head in heads:
        ours[tuple(map(int, head["name"].split(".")))] = head["attention"]
    return check("GPT-2, the heads that link two words", float((ours - theirs).abs().max()), 1e-4)


def run_written_out_code(program: str, model: Any, trace: hooks.Trace, scratch: Path) -> bool:
    """Runs the lines that the Code panel shows, on the weights of transformers' own layer."""
    report = scratch / "report.json"
    view = ["--step", "5", "--code", "--layer", "9", "--report", str(report), "--out", str(scratch / "code.png")]
    subprocess.run(
        [program, "render", "--model", GPT2, "--text", TEXT, *DAMPING, *view], check=True, capture_output=True
    )
    texts = json.loads(report.read_text(encoding="utf-8"))["texts"]
    lines = [texts[f"code/plain{at}"] for at in range(sum(key.startswith("code/plain") for key in texts))]

    layer, x = model.transformer.h[9].attn, trace["blocks.9.ln1.hook_out"]
    variables = {
        "torch": torch,
        "x": x,
        "future": torch.ones(len(x), len(x)).triu(1).bool(),
        "gains": torch.tensor([GAINS.get(f"9.{head}", 1.0) for head in range(12)]),
        "W_o": layer.c_proj.weight,
        "b_o": layer.c_proj.bias,
    }
    for part, weight, bias in zip("qkv", layer.c_attn.weight.chunk(3, 1), layer.c_attn.bias.chunk(3), strict=True):
        variables |= {f"W_{part}": weight, f"b_{part}": bias}
    exec("\n".join(lines), variables)
    error = float((variables["output"] - trace["blocks.9.hook_attn_out"]).abs().max())
    return check(f"GPT-2, attention written out in {len(lines)} lines", error, 1e-4)


def compare_lesson(program: str, scratch: Path) -> list[bool]:
    model, trace = run_reference(GPT2)
    return [
        *compare_votes(program, GPT2),
        compare_links(program, trace),
        run_written_out_code(program, model, trace, scratch),
    ]
