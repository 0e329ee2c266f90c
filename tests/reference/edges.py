"""Edge attribution patching with integrated gradients, and a circuit's value, for one stack whose norms come first."""

from collections.abc import Callable
from functools import partial

import torch
from interventions import Experiment
from sites import Edit, Place, Run, Values, damped
from tasks import Pass, Row

STEPS = 5
Edge = tuple[str, str]
# Takes a receiving place and the stream before it, and gives each of its receivers' copies, as [pos, unit, d_model].
Reader = Callable[[Place, torch.Tensor], torch.Tensor]


class Graph:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.network = network = experiment.network
        self.matrices = {name: network.matrices(name) for name in network.layers}
        self.embedding = Place("resid", "0")
        self.senders = ["embedding"]  # in the order in which they write
        self.receivers: dict[Place, list[str]] = {}
        self.heard: dict[Place, int] = {}  # how many of the senders
        self.feeds: dict[str, list[str]] = {"logits": ["logits"]}  # the nodes that a receiver is an input of
        for name, layer in network.layers.items():
            heads = [f"{name}.{head}" for head in range(network.heads)]
            for site in "qkv":
                group = 1 if site == "q" else network.group
                inputs = {f"{heads[at]}.{site}": heads[at : at + group] for at in range(0, len(heads), group)}
                self.add(Place(site, name), inputs, len(self.senders))
            heard = len(self.senders) + (0 if layer.parallel else len(heads))
            self.add(Place("mlp_stream", name), {f"mlp.{name}": [f"mlp.{name}"]}, heard)
            self.senders += [*heads, f"mlp.{name}"]
        self.add(Place("final", ""), {"logits": ["logits"]}, len(self.senders))

    def add(self, place: Place, inputs: dict[str, list[str]], heard: int) -> None:
        self.receivers[place], self.heard[place] = list(inputs), heard
        self.feeds |= inputs

    def written(self, place: Place, value: torch.Tensor) -> list[torch.Tensor]:
        """What the senders at a place add to the stream, each as [pos, d_model]."""
        value = damped(place, value, self.experiment.gains)
        if place.site == "head":
            return list(torch.einsum("phk,hkd->hpd", value, self.matrices[place.layer]["o"]))
        return [value[:, 0]] if place.site == "mlp" or place == self.embedding else []

    def outputs(self, values: Values) -> torch.Tensor:
        return torch.stack([output for place, value in values.items() for output in self.written(place, value)])

    def rewiring(self, read: Reader) -> Edit:
        """Gives every receiver a stream of its own."""
        streams: Values = {}

        def edit(place: Place, value: torch.Tensor) -> torch.Tensor:
            if place.site == "resid":
                streams[place] = value
            if place not in self.receivers:
                return value
            if place.site in ("mlp_stream", "final"):
                return read(place, value)
            stream, norm = (
                streams[Place("resid", place.layer)],
                self.network.layers[place.layer].outputs.get("ln1.hook_out", torch.nn.Identity()),
            )
            # The projection is affine, so this keeps its bias.
            change = norm(read(place, stream)) - norm(stream)
            return value + torch.einsum("phd,hdk->phk", change, self.matrices[place.layer][place.site])

        return edit

    def slopes(self, row: Row, share: float) -> dict[tuple[Pass, Place], torch.Tensor]:
        """∂metric/∂(each receiver's stream), with the embedding that share of the way from corrupted to clean."""
        nudges: dict[tuple[Pass, Place], torch.Tensor] = {}

        def log_probs(through: Pass) -> torch.Tensor:
            corrupted = self.experiment.plain(through.other)[self.embedding]

            def blend(place: Place, value: torch.Tensor) -> torch.Tensor:
                return corrupted + share * (value - corrupted) if place == self.embedding else value

            def read(place: Place, stream: torch.Tensor) -> torch.Tensor:
                shape = (len(stream), len(self.receivers[place]), stream.shape[-1])
                nudges[through, place] = torch.zeros(shape, requires_grad=True)
                return stream + nudges[through, place]

            return self.experiment.run(row, through, blend, self.rewiring(read)).log_probs

        with torch.enable_grad():
            value = self.experiment.task.value(row, log_probs)
            return dict(zip(nudges, torch.autograd.grad(value, list(nudges.values())), strict=True))

    def scores(self) -> dict[Edge, float]:
        plain, rows = self.experiment.plain, self.experiment.rows
        totals = {place: torch.zeros(self.heard[place], len(names)) for place, names in self.receivers.items()}
        for row in rows:
            steps = [self.slopes(row, step / STEPS) for step in range(1, STEPS + 1)]
            for through in row.passes():
                change = self.outputs(plain(through.other)) - self.outputs(plain(through.own))
                for place, total in totals.items():
                    slope = torch.stack([step[through, place] for step in steps]).mean(0)
                    total += torch.einsum("upd,prd->ur", change[: len(total)], slope) / len(rows)
        return {
            (sender, receiver): score
            for place, total in totals.items()
            for sender, line in zip(self.senders, total.tolist(), strict=False)
            for receiver, score in zip(self.receivers[place], line, strict=True)
        }

    def connected(self, edges: list[Edge]) -> list[Edge]:
        """Those on a path from the embedding to the logits."""
        reached, reaching = {"embedding"}, {"logits"}
        for _ in range(2 * len(self.network.layers) + 1):
            reached |= {node for sender, receiver in edges if sender in reached for node in self.feeds[receiver]}
            reaching |= {sender for sender, receiver in edges if reaching.intersection(self.feeds[receiver])}
        return [edge for edge in edges if edge[0] in reached and reaching.intersection(self.feeds[edge[1]])]

    def run_circuit(self, kept: Values, row: Row, through: Pass) -> Run:
        corrupted = self.experiment.plain(through.other)
        corrupted_outputs = self.outputs(corrupted)
        outputs: list[torch.Tensor] = []

        def listen(place: Place, value: torch.Tensor) -> torch.Tensor:
            outputs.extend(self.written(place, value))
            return value

        def read(place: Place, _stream: torch.Tensor) -> torch.Tensor:
            heard = self.heard[place]
            change = torch.stack(outputs[:heard]) - corrupted_outputs[:heard]
            stream = corrupted[Place("resid", place.layer) if place.site in ("q", "k", "v") else place]
            return stream + torch.einsum("ur,upd->prd", kept[place], change)

        return self.experiment.run(row, through, listen, self.rewiring(read))

    def value(self, edges: list[Edge]) -> float:
        chosen = set(edges)
        kept = {
            place: torch.tensor([[float((u, v) in chosen) for v in names] for u in self.senders[: self.heard[place]]])
            for place, names in self.receivers.items()
        }
        return self.experiment.mean_of(partial(self.run_circuit, kept))
