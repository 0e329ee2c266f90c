"""Circuit analysis of GPT-2 with all prompts in one batch, by patching, and with the logit difference as the metric."""

import csv
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from in_pytorch import GPT2
from torch.nn.functional import scaled_dot_product_attention
from transformers import AutoTokenizer

LAYERS, HEADS, D_K = 12, 12, 64
STEPS = 5
HEAD_NAMES = [f"{layer}.{head}" for layer in range(LAYERS) for head in range(HEADS)]
SENDERS = [
    "embedding",
    *(name for at in range(LAYERS) for name in [*HEAD_NAMES[HEADS * at : HEADS * (at + 1)], f"mlp.{at}"]),
]
Edge = tuple[str, str]
Seen = dict[str, list[torch.Tensor]]  # each kind of activation, layer by layer


def inputs_of_heads(layer: int) -> list[str]:
    return [f"{layer}.{head}.{site}" for site in "qkv" for head in range(HEADS)]


def node_of(receiver: str) -> str:
    return receiver[:-2] if receiver.endswith((".q", ".k", ".v")) else receiver


def connected(edges: list[Edge]) -> list[Edge]:
    reached, reaching = {"embedding"}, {"logits"}
    for _ in range(2 * LAYERS + 1):
        reached |= {node_of(receiver) for sender, receiver in edges if sender in reached}
        reaching |= {sender for sender, receiver in edges if node_of(receiver) in reaching}
    return [(sender, receiver) for sender, receiver in edges if sender in reached and node_of(receiver) in reaching]


@dataclass
class Circuit:
    scores: dict[Edge, float]
    baseline: float
    value: float
    empty: float


class Analysis:
    """Call it with gradients off. It turns them on where it needs them."""

    def __init__(self, model: Any, prompts: Path) -> None:
        tokenizer = AutoTokenizer.from_pretrained(GPT2)
        rows = list(csv.DictReader(prompts.read_text(encoding="utf-8-sig").splitlines()))
        self.clean, self.corrupted = (
            tokenizer([tokenizer.bos_token + row[key] for row in rows], return_tensors="pt").input_ids
            for key in ["prompt", "corrupted"]
        )
        self.words = torch.tensor(
            [[tokenizer.encode(" " + row[key])[0] for key in ["answer", "wrong"]] for row in rows]
        )
        self.model = model.requires_grad_(False)
        self.body = model.transformer

    def difference(self, logits: torch.Tensor) -> torch.Tensor:
        pair = logits[:, -1].gather(1, self.words)
        return (pair[:, 0] - pair[:, 1]).mean()

    def metric(self, embedded: torch.Tensor) -> torch.Tensor:
        return self.difference(self.model(inputs_embeds=embedded, logits_to_keep=1, use_cache=False).logits)

    def record(self, embedded: torch.Tensor) -> tuple[torch.Tensor, Seen]:
        seen: Seen = {kind: [] for kind in ["before_heads", "qkv", "z", "before_mlp", "mlp", "final"]}

        def keep_input(kind: str) -> Callable[..., torch.Tensor]:
            def hook(_module: Any, inputs: tuple[torch.Tensor]) -> torch.Tensor:
                # The view's gradient is only what comes back through this module.
                seen[kind].append(inputs[0].view_as(inputs[0]))
                return seen[kind][-1]

            return hook

        def keep_output(kind: str) -> Callable[..., None]:
            return lambda _module, _inputs, output: seen[kind].append(output)

        with ExitStack() as stack:
            for block in self.body.h:
                for kind, module in [
                    ("before_heads", block.ln_1),
                    ("z", block.attn.c_proj),
                    ("before_mlp", block.ln_2),
                ]:
                    stack.enter_context(module.register_forward_pre_hook(keep_input(kind)))
                for kind, module in [("qkv", block.attn.c_attn), ("mlp", block.mlp)]:
                    stack.enter_context(module.register_forward_hook(keep_output(kind)))
            stack.enter_context(self.body.ln_f.register_forward_pre_hook(keep_input("final")))
            return self.metric(embedded), seen

    def exact_effects(self) -> dict[str, float]:
        donors = self.record(self.body.wte(self.corrupted))[1]["z"]
        embedded = self.body.wte(self.clean)

        def patch(donor: torch.Tensor, head: int) -> Callable[..., None]:
            def hook(_module: Any, inputs: tuple[torch.Tensor]) -> None:
                band = slice(D_K * head, D_K * (head + 1))
                inputs[0][..., band] = donor[..., band]

            return hook

        baseline = self.metric(embedded)
        effects = []
        for block, donor in zip(self.body.h, donors, strict=True):
            for head in range(HEADS):
                with block.attn.c_proj.register_forward_pre_hook(patch(donor, head)):
                    effects.append(float(self.metric(embedded) - baseline))
        return dict(zip(HEAD_NAMES, effects, strict=True))

    def estimated_effects(self) -> dict[str, float]:
        donors = self.record(self.body.wte(self.corrupted))[1]["z"]
        with torch.enable_grad():
            value, seen = self.record(self.body.wte(self.clean).requires_grad_())
        slopes = torch.autograd.grad(value, seen["z"])
        terms = [((new - own) * slope).sum((0, 1)) for new, own, slope in zip(donors, seen["z"], slopes, strict=True)]
        return dict(zip(HEAD_NAMES, torch.cat(terms).view(-1, D_K).sum(1).tolist(), strict=True))

    def changes(self, clean: Seen, corrupted: Seen) -> torch.Tensor:
        """Each sender's corrupted output less its clean one, as [sender, token, d_model]."""

        def change(kind: str, layer: int) -> torch.Tensor:
            return (corrupted[kind][layer] - clean[kind][layer]).flatten(0, 1)

        embedding = change("before_heads", 0)
        changes = torch.empty(len(SENDERS), *embedding.shape)
        changes[0] = embedding
        for layer, (block, own) in enumerate(zip(self.body.h, changes[1:].split(HEADS + 1), strict=True)):
            z = change("z", layer).unflatten(-1, (HEADS, D_K)).transpose(0, 1)
            torch.bmm(z, block.attn.c_proj.weight.unflatten(0, (HEADS, D_K)), out=own[:HEADS])
            own[HEADS] = change("mlp", layer)
        return changes

    def slopes_of_heads(self, layer: int, steps: list[Seen]) -> torch.Tensor:
        """The gradient at each q, k and v's own copy of the stream, summed over the steps: [receiver, token, d_model].

        Going back through the norm in closed form spares every pass 36 copies of the stream in each layer.
        """
        norm, projection = self.body.h[layer].ln_1, self.body.h[layer].attn.c_attn
        stream, qkv, slope = (
            torch.stack([step[kind][layer].flatten(0, 1) for step in steps])
            for kind in ["before_heads", "qkv", "qkv_slope"]
        )
        scale = (stream.var(-1, correction=0, keepdim=True) + norm.eps).rsqrt()
        normed, slope = (stream - stream.mean(-1, keepdim=True)) * scale, slope * scale
        weights = norm.weight[:, None] * projection.weight
        weights = (weights - weights.mean(0)).unflatten(-1, (-1, D_K))
        along = (slope * (qkv - projection(norm.bias))).unflatten(-1, (-1, D_K)).sum(-1) / stream.shape[-1]
        direct = torch.einsum("trk,drk->rtd", slope.sum(0).unflatten(-1, (-1, D_K)), weights)
        return direct.sub_(torch.einsum("str,std->rtd", along, normed))

    def edge_scores(self, corrupted: Seen) -> tuple[float, dict[Edge, float]]:
        """Also gives the baseline, which is the last step's metric."""
        start, end = self.body.wte(self.corrupted), self.body.wte(self.clean)
        steps = []
        for step in range(1, STEPS + 1):
            with torch.enable_grad():
                value, seen = self.record(torch.lerp(start, end, step / STEPS).requires_grad_())
            slopes = list(torch.autograd.grad(value, seen["qkv"] + seen["before_mlp"] + seen["final"]))
            kept = {kind: [each.detach() for each in seen[kind]] for kind in ["before_heads", "qkv"]}
            steps.append(kept | {"qkv_slope": slopes[:LAYERS], "stream_slope": slopes[LAYERS:]})
        changes = self.changes(seen, corrupted).flatten(1)
        scores: dict[Edge, float] = {}

        def add(receivers: list[str], heard: int, slope: torch.Tensor) -> None:
            table = changes[:heard] @ slope.reshape(len(receivers), -1).T / STEPS
            edges = ((sender, receiver) for sender in SENDERS[:heard] for receiver in receivers)
            scores.update(zip(edges, table.flatten().tolist(), strict=True))

        for layer in range(LAYERS):
            add(inputs_of_heads(layer), SENDERS.index(f"{layer}.0"), self.slopes_of_heads(layer, steps))
        for at, name in enumerate([*(f"mlp.{layer}" for layer in range(LAYERS)), "logits"]):
            slope = torch.stack([step["stream_slope"][at] for step in steps]).sum(0)
            add([name], [*SENDERS, "logits"].index(name), slope)
        return float(value.detach()), scores

    def value_of(self, edges: list[Edge], corrupted: Seen) -> float:
        """Computes only the nodes of the circuit: the others are as in the corrupted run."""
        senders: dict[str, list[str]] = {}
        for sender, receiver in edges:
            senders.setdefault(receiver, []).append(sender)
        changes = {"embedding": self.body.wte(self.clean) - self.body.wte(self.corrupted)}

        def stream(receiver: str, kind: str, layer: int) -> torch.Tensor:
            return sum((changes[sender] for sender in senders.get(receiver, [])), corrupted[kind][layer])

        for layer, block in enumerate(self.body.h):
            weights, biases = block.attn.c_attn.weight.split(D_K, 1), block.attn.c_attn.bias.split(D_K)
            qkv, heads = list(corrupted["qkv"][layer].split(D_K, -1)), set()
            for at, name in enumerate(inputs_of_heads(layer)):
                if name in senders:
                    qkv[at] = block.ln_1(stream(name, "before_heads", layer)) @ weights[at] + biases[at]
                    heads.add(at % HEADS)
            for head in heads:
                band = slice(D_K * head, D_K * (head + 1))
                q, k, v = qkv[head::HEADS]
                z = scaled_dot_product_attention(q, k, v, is_causal=True)
                changes[f"{layer}.{head}"] = (z - corrupted["z"][layer][..., band]) @ block.attn.c_proj.weight[band]
            if (name := f"mlp.{layer}") in senders:
                changes[name] = block.mlp(block.ln_2(stream(name, "before_mlp", layer))) - corrupted["mlp"][layer]
        return float(self.difference(self.model.lm_head(self.body.ln_f(stream("logits", "final", 0)[:, -1:]))))

    def circuit(self, count: int) -> Circuit:
        empty, corrupted = self.record(self.body.wte(self.corrupted))
        baseline, scores = self.edge_scores(corrupted)
        kept = connected(sorted(scores, key=lambda edge: -abs(scores[edge]))[:count])
        return Circuit({edge: scores[edge] for edge in kept}, baseline, self.value_of(kept, corrupted), float(empty))
