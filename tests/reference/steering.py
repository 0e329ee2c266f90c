"""Steering a Hugging Face decoder with hooks: a difference of the heads' mean outputs, ranked by a gradient."""

from typing import Any

import hooks
import torch

Pair = tuple[list[int], list[int], list[int]]  # the tokens of a prompt, of the wanted reply and of the usual one


class Steering:
    def __init__(self, source: str, pairs: list[Pair], count: int) -> None:
        self.model = hooks.load(source).requires_grad_(False)
        self.mixers = [layer.mixer for layer in hooks.layers_of(self.model)]
        heads = self.model.config.num_attention_heads
        difference = self.mean_heads(pairs, 1) - self.mean_heads(pairs, 2)

        added = torch.zeros_like(difference, requires_grad=True)
        for prompt, wanted, _ in pairs:
            with torch.enable_grad():
                logs = self.run(prompt + wanted[:-1], added)[0][len(prompt) - 1 :].log_softmax(-1)
                (logs[range(len(wanted)), wanted].sum() / len(pairs)).backward()
        assert added.grad is not None
        effects, places = (difference * added.grad).unflatten(1, (heads, -1)).sum(-1).flatten().topk(count)
        self.effects: list[float] = effects.tolist()
        self.heads = [f"{place // heads}.{place % heads}" for place in places.tolist()]
        chosen = torch.zeros(len(self.mixers) * heads).index_fill(0, places, 1).reshape(-1, heads, 1)
        self.added = (difference.unflatten(1, (heads, -1)) * chosen).flatten(1)

    def run(self, ids: list[int], added: Any = None) -> tuple[Any, Any]:
        """The logits, and the heads' outputs: [layers, tokens, h·d_k]. `added` has a row for each layer."""
        kept = []

        def add(_module: Any, inputs: Any) -> Any:
            kept.append(inputs[0][0].detach())
            return inputs if added is None else (inputs[0] + added[len(kept) - 1],)

        handles = [mixer.register_forward_pre_hook(add) for mixer in self.mixers]
        logits = self.model(torch.tensor([ids])).logits[0]
        for handle in handles:
            handle.remove()
        return logits, torch.stack(kept)

    def mean_heads(self, pairs: list[Pair], side: int) -> Any:
        return torch.cat([self.run(pair[0] + pair[side])[1][:, len(pair[0]) :] for pair in pairs], 1).mean(1)

    def logits(self, ids: list[int], strength: float) -> Any:
        return self.run(ids, strength * self.added)[0][-1].detach()
