"""A stand-in for transformers' experts, which run inside one function, with a module for each step to hook."""

from typing import Any

import torch


def linear(weight: torch.Tensor) -> torch.nn.Linear:
    module = torch.nn.Linear(weight.shape[1], weight.shape[0], bias=False)
    module.weight = torch.nn.Parameter(weight.detach().clone())
    return module


class OpenExperts(torch.nn.Module):  # type: ignore[misc]
    """Every expert's neurons side by side, with 0 for those that a token's router did not choose."""

    def __init__(self, experts: Any) -> None:
        super().__init__()
        self.count, self.width, self.activation = experts.num_experts, experts.intermediate_dim, experts.act_fn
        self.gate_proj, self.up_proj = (linear(half.flatten(0, 1)) for half in experts.gate_up_proj.chunk(2, 1))
        self.down_proj = linear(experts.down_proj.transpose(0, 1).flatten(1))
        self.scores, self.shares, self.gates, self.content, self.neurons = (torch.nn.Identity() for _ in range(5))

    def forward(self, rows: torch.Tensor, chosen: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        shares = self.shares(rows.new_zeros(len(rows), self.count).scatter(1, chosen, weights)[None])
        shares = shares.repeat_interleave(self.width, -1)
        gates, content = (
            self.gates(self.gate_proj(rows) * (shares > 0)),
            self.content(self.up_proj(rows) * (shares > 0)),
        )
        written: torch.Tensor = self.down_proj(self.neurons(self.activation(gates) * content) * shares)
        return written[0]


def open_experts(model: Any) -> None:
    """It stops unless the model then gives the logits that it gave before."""
    ids = torch.arange(2, 40)[None]
    before = model(ids).logits
    for block in model.base_model.layers:
        experts = block.mlp.experts = OpenExperts(block.mlp.experts)
        block.mlp.gate.register_forward_hook(
            lambda _module, _inputs, out, e=experts: (e.scores(out[0][None])[0], *out[1:])
        )
    torch.testing.assert_close(model(ids).logits, before, atol=1e-5, rtol=0)
