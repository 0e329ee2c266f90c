"""Directions of W^O in a Hugging Face model, from the full singular value decomposition of each head's product."""

from typing import Any

import hooks
import torch


def matrix_of(module: Any) -> torch.Tensor:
    """As [in, out]. GPT-2's own kind of layer keeps it so."""
    weight: torch.Tensor = module.weight.detach()
    return weight.T if isinstance(module, torch.nn.Linear) else weight


class Directions:
    def __init__(self, source: str) -> None:
        self.model = hooks.load(source).double()
        self.layers = hooks.layers_of(self.model)
        self.heads = self.model.config.num_attention_heads
        self.centres = any(isinstance(module, torch.nn.LayerNorm) for module in self.model.modules())

    def place(self, head: str) -> tuple[int, int]:
        layer, _, index = head.rpartition(".")
        return [each.heads for each in self.layers].index(layer), int(index)

    def norm_before(self, at: int) -> Any:
        layer = self.layers[at]
        if layer.attention == "cross_attn":
            return self.model.encoder.final_layer_norm
        if "ln1.hook_out" in layer.outputs:
            return layer.outputs["ln1.hook_out"]
        if layer.output_norm:
            return None
        if at:
            return self.layers[at - 1].outputs["hook_resid_post"]
        return next(module for module in self.model.base_model.embeddings.children() if "Norm" in type(module).__name__)

    def band(self, head: str) -> torch.Tensor:
        at, index = self.place(head)
        return matrix_of(self.layers[at].mixer).chunk(self.heads)[index]

    def written_scale(self, head: str) -> torch.Tensor:
        """That of any norm after W^O."""
        norm = self.layers[self.place(head)[0]].output_norm
        return hooks.scale_of(norm) if norm else torch.ones(1)

    def own_values(self, head: str, projected: torch.Tensor) -> torch.Tensor:
        """The head's columns of what the last of its layer's projections gives."""
        at, index = self.place(head)
        layer, d_k = self.layers[at], len(self.band(head))
        is_fused = len(layer.projections) == 1
        parts = (
            hooks.split_heads(layer, self.heads, d_k, projected)[2].unbind(-2) if is_fused else projected.split(d_k, -1)
        )
        return parts[index * len(parts) // self.heads]

    def of(self, head: str) -> tuple[torch.Tensor, torch.Tensor]:
        """The strengths, and the directions as rows."""
        at, _ = self.place(head)
        scale = hooks.scale_of(self.norm_before(at)) if self.norm_before(at) else torch.ones(1)
        product = scale[:, None] * self.own_values(head, matrix_of(self.layers[at].projections[-1])) @ self.band(head)
        product = product * self.written_scale(head)
        if self.centres:
            product = product - product.mean(0)
            product = product - product.mean(1, keepdim=True)
        _, strengths, rows = torch.linalg.svd(product)
        return strengths, rows

    def scores(self, write: torch.Tensor) -> torch.Tensor:
        """A plain decoder's, in standard deviations over its vocabulary."""
        final = [module for module in self.model.base_model.children() if "Norm" in type(module).__name__][-1]
        write = write - write.mean() if self.centres else write
        scores: torch.Tensor = self.model.get_output_embeddings().weight.detach() @ (hooks.scale_of(final) * write)
        return (scores - scores.mean()) / scores.std(correction=0)

    def logits(self, ids: list[int], gains: dict[str, float], **more: list[int]) -> torch.Tensor:
        """With gains by the directions' names. Each adds its share of the head's write to the layer's output."""
        handles = []
        for name, gain in gains.items():
            head, _, number = name.rpartition(".d")
            at, index = self.place(head)
            vector, band = self.of(head)[1][int(number)], self.band(head)
            scale = self.written_scale(head)
            change = (gain - 1) * torch.outer(band * scale @ vector, vector / scale)

            def add(_module: Any, inputs: Any, output: Any, index: int = index, change: Any = change) -> Any:
                return output + inputs[0].chunk(self.heads, -1)[index] @ change

            handles.append(self.layers[at].mixer.register_forward_hook(add))
        with torch.no_grad():
            inputs = {name: torch.tensor([values]) for name, values in more.items()}
            logits: torch.Tensor = self.model(torch.tensor([ids]), **inputs).logits
        for handle in handles:
            handle.remove()
        return logits.flatten(0, -2)

    def lookup(self, head: str, ids: list[int]) -> torch.Tensor:
        """The scores of what a plain decoder's head writes for the last of the tokens, after the first block."""
        at, _ = self.place(head)
        with torch.no_grad():
            stream = self.model(torch.tensor([ids]), output_hidden_states=True).hidden_states[min(at, 1)][0, -1]
            values = self.own_values(head, self.layers[at].projections[-1](self.norm_before(at)(stream)))
        return self.scores(values @ self.band(head))
