"""What `llm-explorer weights` says of each head, from the weights as published."""

from typing import Any, NamedTuple

import torch
from sites import Network


class Product(NamedTuple):
    """left · right for each head of a layer, as [head, d_model, d_k] and [head, d_k, d_model].

    A factor may be replaced by the R of its QR decomposition without changing any singular value, which keeps every
    matrix below at d_k rows or columns.
    """

    left: torch.Tensor
    right: torch.Tensor

    def transposed(self) -> "Product":
        return Product(self.right.mT, self.left.mT)

    def writing(self) -> torch.Tensor:
        return torch.linalg.qr(self.left).R @ self.right

    def reading(self) -> torch.Tensor:
        return self.transposed().writing().mT

    def singular_values(self) -> torch.Tensor:
        return torch.linalg.svdvals(self.writing().double())


def normalized(matrices: torch.Tensor) -> torch.Tensor:
    return matrices / torch.linalg.matrix_norm(matrices, keepdim=True)


def describe_heads(network: Network) -> list[dict[str, Any]]:
    """An encoder-decoder's heads write to two streams, and get no composition here."""
    heads: list[dict[str, Any]] = []
    writers: list[torch.Tensor] = []
    for name in network.layers:
        w = network.matrices(name)
        keys, values = (w[site].repeat_interleave(network.group, 0) for site in "kv")
        qk, ov = Product(w["q"], keys.mT), Product(values, w["o"])
        layer = [
            {"name": f"{name}.{head}", "ov_singular_values": of_ov.tolist(), "qk_singular_values": of_qk.tolist()}
            for head, (of_ov, of_qk) in enumerate(zip(ov.singular_values(), qk.singular_values(), strict=True))
        ]
        if not network.model.config.is_encoder_decoder:
            for site, product in {"q": qk, "k": qk.transposed(), "v": ov}.items():
                for head, reader in zip(layer, normalized(product.reading()), strict=True):
                    head[f"{site}_composition"] = None
                    if writers:
                        scores = torch.cat([torch.linalg.matrix_norm(writer @ reader) for writer in writers])
                        strongest = heads[int(scores.argmax())]["name"]
                        head[f"{site}_composition"] = {"head": strongest, "score": float(scores.max())}
            writers.append(normalized(ov.writing()))
        heads += layer
    return heads
