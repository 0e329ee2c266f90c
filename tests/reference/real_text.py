"""Spans, noise, knockouts and a scan's scores, with hooks on transformers. Spans are found by character offsets."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from sites import Edit, Input, Network, Place
from torch.overrides import TorchFunctionMode

Attention = Callable[[int, torch.Tensor], torch.Tensor]  # from the layer's number and its scores, [head, query, key]
SCORES = ["sink", "previous", "induction", "entropy", "distance"]


class Softmaxes(TorchFunctionMode):  # type: ignore[misc]
    """Every family's eager attention takes one softmax a layer, so this reaches the scores of them all."""

    def __init__(self, change: Attention = lambda _, scores: scores) -> None:
        super().__init__()
        self.change = change
        self.patterns: list[torch.Tensor] = []

    def __torch_function__(self, function: Any, _types: Any, arguments: Any = (), keywords: Any = None) -> Any:
        if getattr(function, "__name__", "") != "softmax" or arguments[0].dim() != 4:
            return function(*arguments, **keywords or {})
        scores = self.change(len(self.patterns), arguments[0][0].clone())
        self.patterns.append(scores.softmax(-1))
        return self.patterns[-1][None]


def normal_numbers(seed: int, row: int) -> Iterator[float]:
    """SplitMix64 and the Box-Muller transform, as docs/real-text.md gives them."""
    mask = 2**64 - 1

    def mix(z: int) -> int:
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & mask
        z = (z ^ z >> 27) * 0x94D049BB133111EB & mask
        return z ^ z >> 31

    state = mix(mix(seed) + row & mask)
    while True:
        first, second = ((mix(state := state + 0x9E3779B97F4A7C15 & mask) >> 40) / 2**24 for _ in range(2))
        yield math.sqrt(-2 * math.log(1 - first)) * math.cos(2 * math.pi * second)


@dataclass
class Fact:
    given: Input
    subject: list[int]
    answer: int
    read_at: int

    def columns(self) -> dict[str, list[int]]:
        first, last, end = self.subject[0], self.subject[-1], len(self.given.ids) - 1
        return {
            "before": list(range(first)),
            "subject": self.subject,
            "after subject": list(range(last + 1, end)),
            "subject.first": [first],
            "after subject.first": self.subject[1:-1],
            "subject.last": [last],
            "after subject.last": list(range(last + 1, end)),
            "last": [end],
        }


def replacing(place: Place, rows: list[int], values: torch.Tensor) -> Edit:
    """`values` has a row for each of those, or one for all."""

    def edit(at: Place, value: torch.Tensor) -> torch.Tensor:
        if at == place:
            value = value.clone()
            value[rows] = values.to(value.dtype)
        return value

    return edit


class Recall:
    def __init__(self, model: Any, facts: list[Fact], seed: int) -> None:
        self.network, self.facts = Network(model), facts
        self.names = list(self.network.layers)
        self.clean = [self.network.run(fact.given, [], {}) for fact in facts]
        subjects = torch.tensor([fact.given.ids[at] for fact in facts for at in fact.subject])
        vectors = model.get_input_embeddings()(subjects)
        if embeddings := getattr(model.base_model, "embeddings", None):
            vectors = (embeddings.LayerNorm if hasattr(embeddings, "LayerNorm") else embeddings.norm)(vectors)
        first = Place("resid", self.names[0])
        self.noise = []
        for row, (fact, clean) in enumerate(zip(facts, self.clean, strict=True)):
            own, numbers = clean.values[first][fact.subject], normal_numbers(seed, row)
            noise = torch.tensor([next(numbers) for _ in range(own.numel())]).view_as(own)
            self.noise.append(replacing(first, fact.subject, own + 3 * vectors.std(correction=0) * noise))
        self.corrupted = [
            self.network.run(fact.given, [edit], {}) for fact, edit in zip(facts, self.noise, strict=True)
        ]

    def metric(self, edits: Callable[[int], list[Edit]], change: Callable[[Fact], Attention] | None = None) -> float:
        """The mean log-probability of the answers."""
        total = 0.0
        for row, fact in enumerate(self.facts):
            with Softmaxes(change(fact)) if change else Softmaxes():
                total += float(self.network.run(fact.given, edits(row), {}).log_probs[fact.read_at, fact.answer])
        return total / len(self.facts)

    def window(self, layer: str, count: int) -> list[str]:
        stack = [name for name in self.names if name.rpartition(".")[0] == layer.rpartition(".")[0]]
        return stack[stack.index(layer) :][:count]

    def restored(self, site: str, layer: str, span: str, count: int) -> float:
        def edits(row: int) -> list[Edit]:
            rows = self.facts[row].columns()[span]
            places = [Place(site, name) for name in self.window(layer, count)]
            return [self.noise[row], *(replacing(at, rows, self.clean[row].values[at][rows]) for at in places)]

        return self.metric(edits)

    def noised(self, place: Place, span: str) -> float:
        def edits(row: int) -> list[Edit]:
            rows = self.facts[row].columns()[span]
            return [replacing(place, rows, self.corrupted[row].values[place][rows])]

        return self.metric(edits)

    def mean_ablated(self, place: Place, span: str) -> float:
        """The first token has a mean of its own."""
        pairs = list(zip(self.facts, self.clean, strict=True))
        later = torch.cat([clean.values[place][[at for at in fact.columns()[span] if at > 0]] for fact, clean in pairs])
        first = torch.stack([clean.values[place][0] for clean in self.clean]).mean(0)
        return self.metric(
            lambda row: [
                replacing(place, [at], later.mean(0) if at else first) for at in self.facts[row].columns()[span]
            ]
        )

    def knocked_out(self, heads: dict[str, list[int]], span: str) -> float:
        """From the last token; in cross-attention, from the decoder's first."""

        def change(fact: Fact) -> Attention:
            def block(layer: int, scores: torch.Tensor) -> torch.Tensor:
                for head in heads.get(self.names[layer], []):
                    scores[head, -1, fact.columns()[span]] = -math.inf
                return scores

            return block

        return self.metric(lambda _: [], change)


def sums_of_scores(patterns: torch.Tensor, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """For patterns of [window, head, query, key] and ids of [window, token]: sums of [score, head], and counts."""
    places = torch.arange(ids.shape[1])
    is_copy = (ids[:, :, None] == ids[:, None, :]) & (places[None, :] < places[:, None])
    follows_copy = is_copy.roll(1, -1).to(patterns.dtype)
    later = patterns[:, :, 1:]
    sums = [
        later[..., 0].sum((0, 2)),
        patterns.diagonal(-1, 2, 3).sum((0, 2)),
        torch.einsum("whqk,wqk->h", patterns, follows_copy),
        -(later * later.clamp_min(1e-20).log()).sum((0, 2, 3)),
        torch.einsum("whqk,qk->h", later, (places[1:, None] - places[None, :]).abs().to(patterns.dtype)),
    ]
    counts = [ids[:, 1:].numel()] * len(SCORES)
    counts[SCORES.index("induction")] = int(is_copy.any(-1).sum())
    return torch.stack(sums).double(), torch.tensor(counts)[:, None]
