"""A scan, as one would do it in a notebook: each head's scores, its strongest link in each window, and the loss."""

from typing import Any

import torch
from in_pytorch import GPT2, seconds_for
from one_dnn import with_packed_weights
from transformers import AutoModelForCausalLM, AutoTokenizer

WINDOW = 256


def scan(model: Any, ids: torch.Tensor, windows_at_once: int) -> tuple[float, torch.Tensor]:
    """For ids of [window, token]. Gives the loss, and the scores as [score, head]."""
    places = torch.arange(WINDOW)
    distances = (places[:, None] - places[None, :]).abs().float()
    others = ((places[None, :] > 0) & (places[:, None] != places[None, :])).float()
    loss, repeats, sums, strongest = 0.0, 0, torch.zeros(()), []
    for batch in ids.split(windows_at_once):
        output = model(batch, labels=batch, output_attentions=True, use_cache=False)
        loss += float(output.loss) * len(batch) / len(ids)
        is_copy = (batch[:, :, None] == batch[:, None, :]) & (places[None, :] < places[:, None])
        follows_copy = is_copy.roll(1, -1).float().flatten(1)[..., None]
        repeats += int(is_copy.any(-1).sum())
        layers = []
        for pattern in output.attentions:
            flat = pattern.flatten(2)
            scores = [
                pattern[:, :, 1:, 0].sum(-1),
                pattern.diagonal(-1, 2, 3).sum(-1),
                (flat @ follows_copy)[..., 0],
                -(flat * flat.clamp_min(1e-20).log_()).sum(-1),
                flat @ distances.flatten(),
            ]
            layers.append(torch.stack(scores).double().sum(1))
            strongest.append((pattern * others).amax(-1).max(-1))
        sums = sums + torch.cat(layers, 1)
    queries = ids[:, 1:].numel()
    return loss, sums / torch.tensor([queries, queries, repeats, queries, queries])[:, None]


class Scanner:
    """With whichever library and whichever batch is fastest on eight windows."""

    def __init__(self) -> None:
        self.tokenizer: Any = AutoTokenizer.from_pretrained(GPT2)
        plain, packed = (
            AutoModelForCausalLM.from_pretrained(GPT2, dtype=torch.float32, attn_implementation="eager").eval()
            for _ in range(2)
        )
        ways = [(model, count) for model in [plain, with_packed_weights(packed)] for count in [1, 2, 4]]
        trial = torch.randint(50_000, (8, WINDOW))
        self.model, self.at_once = min(ways, key=lambda way: seconds_for(lambda: scan(way[0], trial, way[1])))

    def text_of(self, source: str, windows: int) -> str:
        """The start of the source, as far as it fills so many windows."""
        return str(self.tokenizer.decode(self.tokenizer.encode(source, verbose=False)[: windows * WINDOW]))

    def read(self, text: str) -> tuple[float, torch.Tensor]:
        return scan(self.model, torch.tensor(self.tokenizer.encode(text, verbose=False)).view(-1, WINDOW), self.at_once)
