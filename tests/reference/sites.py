"""Names the places in a Hugging Face model at which a circuit command reads or replaces a value, and hooks them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import hooks
import torch

HEAD_SITES = ("head", "q", "k", "v")


class Place(NamedTuple):
    """Its value is [pos, unit, width], a unit being a head, a neuron, an expert, or the whole row.

    Beside the sites of a sweep there are `mlp_in`, the normed input of a feed-forward part, and where the norms come
    first `mlp_stream` and `final`, the stream as that part's norm and the last norm receive it.
    """

    site: str
    layer: str  # "3", "cross.3"; a feed-forward part has its block's, as in "dec.3"


class Part(NamedTuple):
    name: str
    place: Place
    unit: int


class Input(NamedTuple):
    ids: tuple[int, ...]
    decoder_ids: tuple[int, ...] = ()


Edit = Callable[[Place, torch.Tensor], torch.Tensor]
Values = dict[Place, torch.Tensor]


@dataclass
class Run:
    log_probs: torch.Tensor  # [pos, vocabulary], for at least the positions asked for, counted from the end
    values: Values  # after the edits, and before the gains


def entries_of(model: Any) -> list[Any]:
    """For each of hooks.layers_of, the module whose first argument is the layer's input."""
    base = model.base_model
    match model.config.model_type:
        case "gpt2":
            return list(base.h)
        case "bert" | "roberta":
            return list(base.encoder.layer)
        case "distilbert":
            return list(base.transformer.layer)
        case "t5":
            return [part for block in [*base.encoder.block, *base.decoder.block] for part in block.layer[:-1]]
    return list(base.layers)


def matrix_of(module: Any) -> torch.Tensor:
    """As [in, out]."""
    return module.weight.T if isinstance(module, torch.nn.Linear) else module.weight


def numbers_match(pattern: str, name: str) -> bool:
    """As `7-9.*` matches `8.6`."""

    def field_matches(wanted: str, field: str) -> bool:
        if "-" in wanted and field.isdigit():
            first, last = wanted.split("-")
            return int(first) <= int(field) <= int(last)
        return wanted in ("*", field)

    wanted, fields = pattern.split("."), name.split(".")
    is_comparable = len(wanted) == len(fields) and (wanted[0] != "*" or fields[0].isdigit())
    return is_comparable and all(map(field_matches, wanted, fields))


class Network:
    def __init__(self, model: Any) -> None:
        self.model = model.requires_grad_(False)
        self.layers = {layer.heads: layer for layer in hooks.layers_of(model)}
        self.heads: int = model.config.num_attention_heads
        self.group: int = self.heads // getattr(model.config, "num_key_value_heads", self.heads)
        self.d_k: int = len(matrix_of(next(iter(self.layers.values())).mixer)) // self.heads
        self.is_decoder = type(model).__name__.endswith(("LMHeadModel", "ForCausalLM"))
        self.norms_first = "0" in self.layers and "ln2.hook_out" in self.layers["0"].outputs
        self.experts: int = getattr(model.config, "num_experts", 0)
        self.expert_width: int = getattr(model.config, "moe_intermediate_size", 0)

    def final_norm(self) -> Any:
        base = self.model.base_model
        return next(
            getattr(base, name) for name in ["ln_f", "norm", "final_layer_norm", "final_norm"] if hasattr(base, name)
        )

    def parts(self, site: str, neurons: str = "*") -> Iterator[Part]:
        for name, layer in self.layers.items():
            place = Place(site, name)
            narrow = layer.inputs.get("mlp.hook_weighted", layer.inputs.get("mlp.hook_post"))
            if site in HEAD_SITES:
                suffix, sharing = "" if site == "head" else f".{site}", self.group if site in ("k", "v") else 1
                yield from (Part(f"{name}.{head}{suffix}", place, head // sharing) for head in range(self.heads))
            elif site == "neuron" and narrow:
                for unit in range(len(matrix_of(narrow))):
                    if any(numbers_match(pattern, str(unit)) for pattern in neurons.split(",")):
                        yield Part(f"neuron.{name}.{unit}", place, unit)
            elif site == "expert":
                yield from (Part(f"expert.{name}.{unit}", place, unit) for unit in range(self.experts))
            elif site in ("attn", "resid") or narrow:
                yield Part(f"{site}.{name}", place, 0)

    def named(self, names: str) -> list[Part]:
        """The parts in a list such as `9.*,8.6.q,mlp.0`."""
        found = []
        for pattern in filter(None, names.split(",")):
            first, *_, last = pattern.split(".")
            site = (
                first
                if first in ("attn", "mlp", "resid", "neuron", "expert")
                else last
                if last in HEAD_SITES
                else "head"
            )
            matches = [part for part in self.parts(site) if numbers_match(pattern, part.name)]
            assert matches, pattern
            found += matches
        return found

    def split(self, layer: hooks.Layer, fused: torch.Tensor) -> list[torch.Tensor]:
        return hooks.split_heads(layer, self.heads, self.d_k, fused)

    def matrices(self, name: str) -> dict[str, torch.Tensor]:
        """q, k and v as [head, d_model, d_k], with each shared head once, and o as [head, d_k, d_model]."""
        layer = self.layers[name]
        given = [matrix_of(module) for module in layer.projections]
        each = self.split(layer, given[0]) if len(given) == 1 else [w.unflatten(-1, (-1, self.d_k)) for w in given]
        found = {site: w.transpose(0, 1) for site, w in zip("qkv", each, strict=True)}
        return found | {"o": matrix_of(layer.mixer).unflatten(0, (self.heads, -1))}

    def hook(self, edit: Edit) -> Iterator[Any]:
        def changed(place: Place, batch: torch.Tensor) -> torch.Tensor:
            widths = dict.fromkeys(HEAD_SITES, self.d_k) | {"neuron": 1, "expert": self.expert_width}
            width = widths.get(place.site, batch.shape[-1])
            return edit(place, batch[0].unflatten(-1, (-1, width))).flatten(1)[None]

        def before(module: Any, place: Place) -> Any:
            return module.register_forward_pre_hook(lambda _, inputs: (changed(place, inputs[0]), *inputs[1:]))

        def after(module: Any, place: Place) -> Any:
            return module.register_forward_hook(lambda _module, _inputs, output: changed(place, output))

        def after_fused(layer: hooks.Layer) -> Any:
            def hook(_module: Any, _inputs: Any, output: torch.Tensor) -> torch.Tensor:
                each = zip("qkv", self.split(layer, output[0]), strict=True)
                edited = [edit(Place(site, layer.heads), value) for site, value in each]
                return (torch.stack(edited, 2) if layer.interleaved else torch.cat(edited, 1)).flatten(1)[None]

            return layer.projections[0].register_forward_hook(hook)

        for (name, layer), entry in zip(self.layers.items(), entries_of(self.model), strict=True):
            yield before(entry, Place("resid", name))
            if len(layer.projections) == 1:
                yield after_fused(layer)
            else:
                yield from map(after, layer.projections, [Place(site, name) for site in "qkv"])
            yield before(layer.mixer, Place("head", name))
            yield after(layer.output_norm or layer.mixer, Place("attn", name))
            if "hook_mlp_out" in layer.outputs:
                widenings = [
                    layer.outputs[key] for key in {"mlp.hook_pre", "mlp.hook_pre_linear"} & layer.outputs.keys()
                ]
                for reader in [layer.feed_forward] if layer.feed_forward else widenings:
                    yield before(reader, Place("mlp_in", name))
                if self.experts:
                    yield before(layer.inputs["mlp.hook_weighted"], Place("expert", name))
                yield before(layer.inputs["mlp.hook_post"], Place("neuron", name))
                yield after(layer.outputs["hook_mlp_out"], Place("mlp", name))
            if self.norms_first:
                yield before(layer.outputs["ln2.hook_out"], Place("mlp_stream", name))
        if self.norms_first:
            yield before(self.final_norm(), Place("final", ""))

    def run(self, given: Input, edits: list[Edit], gains: dict[Part, float], last: int = 1) -> Run:
        """Applies the edits in turn, and then the gains. A plain decoder predicts only at its `last` positions."""
        values: Values = {}

        def edit(place: Place, value: torch.Tensor) -> torch.Tensor:
            for each in edits:
                value = each(place, value)
            values[place] = value
            return damped(place, value, gains)

        more: dict[str, Any] = {"logits_to_keep": last, "use_cache": False} if self.is_decoder else {}
        if given.decoder_ids:
            more = {"decoder_input_ids": torch.tensor([given.decoder_ids]), "use_cache": False}
        handles = list(self.hook(edit))
        try:
            logits = self.model(torch.tensor([given.ids]), **more).logits
        finally:
            for handle in handles:
                handle.remove()
        return Run(logits.flatten(0, -2).double().log_softmax(-1), values)


def damped(place: Place, value: torch.Tensor, gains: dict[Part, float]) -> torch.Tensor:
    factors = torch.ones(value.shape[1], 1)
    for part, gain in gains.items():
        if part.place == place:
            factors[part.unit] = gain
    return value * factors
