"""Runs a Hugging Face model and records its activations under the names that `llm-explorer trace` uses."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from experts import open_experts

Gains = dict[str, float]  # by the head's name, such as "9.6" or "cross.2.1"
Trace = dict[str, torch.Tensor]


@dataclass
class Layer:
    """One attention, and the modules whose inputs and outputs are activations of its block."""

    block: str  # "blocks.3"
    heads: str  # "3", "cross.3"
    projections: list[Any]  # for Q, K and V, or one for all three
    mixer: Any  # W^O
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    attention: str = "attn"
    interleaved: bool = False  # the one projection gives each head's Q, K and V in turn
    parallel: bool = False  # the feed-forward part reads the block's input
    output_norm: Any = None  # after W^O
    widening: Any = None  # that gives the gates and their content side by side
    feed_forward: Any = None  # the module that takes the feed-forward part's whole input, if one does


def load(source: str) -> Any:
    names = transformers.AutoConfig.from_pretrained(source).architectures
    kind = getattr(transformers, "GPT2LMHeadModel" if names[0] == "GPT2Model" else names[0])
    model = kind.from_pretrained(
        source, dtype=torch.float32, attn_implementation="eager", experts_implementation="eager"
    ).eval()
    if model.config.model_type == "qwen3_moe":
        open_experts(model)
    return model


def scale_of(norm: Any) -> torch.Tensor:
    weight: torch.Tensor = norm.weight.detach()
    return 1 + weight if type(norm).__name__.startswith("Gemma") else weight


def split_heads(layer: Layer, heads: int, d_k: int, fused: torch.Tensor) -> list[torch.Tensor]:
    """Q, K and V, each [..., head, d_k], from the last axis of a single projection."""
    if layer.interleaved:
        return list(fused.unflatten(-1, (heads, 3, -1)).unbind(-2))
    every = fused.unflatten(-1, (-1, d_k))
    return [every[..., :heads, :], *every[..., heads:, :].chunk(2, -2)]


def attend_exactly(_module: Any, query: Any, key: Any, value: Any, mask: Any, scaling: float, **_: Any) -> Any:
    pattern = (query @ key.transpose(2, 3) * scaling + mask).softmax(-1)
    return (pattern @ value).transpose(1, 2).contiguous(), pattern


def load_exact(source: str) -> Any:
    """A GPT-NeoX model in float64 throughout. transformers' own attention rounds the scores to float32 first."""
    transformers.models.gpt_neox.modeling_gpt_neox.eager_attention_forward = attend_exactly
    return load(source).double()


def gpt2_layers(model: Any) -> Iterator[Layer]:
    for at, b in enumerate(model.h):
        inputs = {"hook_resid_pre": b.ln_1, "hook_resid_mid": b.ln_2, "mlp.hook_post": b.mlp.c_proj}
        outputs = {"ln1.hook_out": b.ln_1, "ln2.hook_out": b.ln_2, "mlp.hook_pre": b.mlp.c_fc, "hook_mlp_out": b.mlp}
        yield Layer(f"blocks.{at}", str(at), [b.attn.c_attn], b.attn.c_proj, inputs, outputs | {"hook_resid_post": b})


def norm_after_layer(at: int, qkv: list[Any], mixer: Any, norms: list[Any], widen: Any, narrow: Any) -> Layer:
    inputs = {"hook_resid_pre": qkv[0], "ln1.hook_in": norms[0], "mlp.hook_post": narrow, "ln2.hook_in": norms[1]}
    outputs = {"hook_resid_mid": norms[0], "mlp.hook_pre": widen, "hook_mlp_out": narrow, "hook_resid_post": norms[1]}
    return Layer(f"blocks.{at}", str(at), qkv, mixer, inputs, outputs)


def bert_layers(model: Any) -> Iterator[Layer]:
    for at, b in enumerate(model.encoder.layer):
        own, out = b.attention.self, b.attention.output
        norms = [out.LayerNorm, b.output.LayerNorm]
        yield norm_after_layer(
            at, [own.query, own.key, own.value], out.dense, norms, b.intermediate.dense, b.output.dense
        )


def distilbert_layers(model: Any) -> Iterator[Layer]:
    for at, b in enumerate(model.transformer.layer):
        a, norms = b.attention, [b.sa_layer_norm, b.output_layer_norm]
        yield norm_after_layer(at, [a.q_lin, a.k_lin, a.v_lin], a.out_lin, norms, b.ffn.lin1, b.ffn.lin2)


def llama_layers(model: Any) -> Iterator[Layer]:
    """Also Mistral, Qwen, Gemma, OLMo and Phi."""
    for at, b in enumerate(getattr(model, "language_model", model).layers):
        a, mlp = b.self_attn, getattr(b.mlp, "experts", b.mlp)
        projections = [a.qkv_proj] if hasattr(a, "qkv_proj") else [a.q_proj, a.k_proj, a.v_proj]
        inputs, outputs = {"mlp.hook_post": mlp.down_proj}, {"hook_mlp_out": b.mlp, "hook_resid_post": b}
        layer = Layer(f"blocks.{at}", str(at), projections, a.o_proj, inputs, outputs, feed_forward=b.mlp)
        first, second = getattr(b, "input_layernorm", None), b.post_attention_layernorm
        if hasattr(b, "post_feedforward_layernorm"):
            layer.output_norm, second = second, getattr(b, "pre_feedforward_layernorm", None)
            outputs |= {
                "ln1_post.hook_in": a.o_proj,
                "ln2_post.hook_in": b.mlp,
                "hook_mlp_out": b.post_feedforward_layernorm,
            }
        inputs |= {"hook_resid_pre": first or a.q_proj, "hook_resid_mid": second or b.mlp}
        outputs |= {"ln1.hook_out": first, "ln2.hook_out": second} if first else {}
        if hasattr(mlp, "gate_up_proj"):
            layer.widening = mlp.gate_up_proj
        elif mlp is b.mlp:
            outputs |= {"mlp.hook_pre": mlp.gate_proj, "mlp.hook_pre_linear": mlp.up_proj}
        else:
            inputs |= {"mlp.hook_post": mlp.neurons, "mlp.hook_weighted": mlp.down_proj}
            outputs |= {"mlp.hook_router_logits": mlp.scores, "mlp.hook_expert_weights": mlp.shares}
            outputs |= {"mlp.hook_pre": mlp.gates, "mlp.hook_pre_linear": mlp.content}
        yield layer


def modernbert_layers(model: Any) -> Iterator[Layer]:
    for at, b in enumerate(model.layers):
        inputs = {"hook_resid_pre": b.attn_norm, "hook_resid_mid": b.mlp_norm, "mlp.hook_post": b.mlp.Wo}
        outputs = {"ln2.hook_out": b.mlp_norm, "hook_mlp_out": b.mlp, "hook_resid_post": b}
        outputs |= {"ln1.hook_out": b.attn_norm} if at else {}
        yield Layer(
            f"blocks.{at}", str(at), [b.attn.Wqkv], b.attn.Wo, inputs, outputs, widening=b.mlp.Wi, feed_forward=b.mlp
        )


def neox_layers(model: Any) -> Iterator[Layer]:
    for at, b in enumerate(model.layers):
        a, first, second = b.attention, b.input_layernorm, b.post_attention_layernorm
        inputs = {"hook_resid_pre": first, "mlp.hook_post": b.mlp.dense_4h_to_h}
        inputs |= {} if b.use_parallel_residual else {"hook_resid_mid": second}
        outputs = {"ln1.hook_out": first, "ln2.hook_out": second, "hook_mlp_out": b.mlp, "hook_resid_post": b}
        outputs |= {"mlp.hook_pre": b.mlp.dense_h_to_4h}
        layout = {"interleaved": True, "parallel": b.use_parallel_residual}
        yield Layer(f"blocks.{at}", str(at), [a.query_key_value], a.dense, inputs, outputs, **layout)


def t5_layers(model: Any) -> Iterator[Layer]:
    stacks = (
        [("encoder", "enc.", model.encoder), ("decoder", "dec.", model.decoder)]
        if hasattr(model, "decoder")
        else [("blocks", "", model.encoder)]
    )
    for name, short, stack in stacks:
        for at, block in enumerate(stack.block):
            first, last = block.layer[0], block.layer[-1]
            a, dense = first.SelfAttention, last.DenseReluDense
            inputs = {
                "hook_resid_pre": first.layer_norm,
                "hook_resid_mid": block.layer[1].layer_norm,
                "mlp.hook_post": dense.wo,
            }
            outputs = {"hook_mlp_out": dense, "hook_resid_post": last}
            outputs |= {f"ln{number}.hook_out": part.layer_norm for number, part in enumerate(block.layer, 1)}
            gated = hasattr(dense, "wi_0")
            outputs |= (
                {"mlp.hook_pre": dense.wi_0, "mlp.hook_pre_linear": dense.wi_1} if gated else {"mlp.hook_pre": dense.wi}
            )
            yield Layer(f"{name}.{at}", f"{short}{at}", [a.q, a.k, a.v], a.o, inputs, outputs)
            if name == "decoder":
                a, inputs = block.layer[1].EncDecAttention, {"hook_resid_mid_cross": last.layer_norm}
                yield Layer(f"{name}.{at}", f"cross.{at}", [a.q, a.k, a.v], a.o, inputs, {}, "cross_attn")


def layers_of(model: Any) -> list[Layer]:
    families = {
        "gpt2": gpt2_layers,
        "bert": bert_layers,
        "roberta": bert_layers,
        "distilbert": distilbert_layers,
        "gpt_neox": neox_layers,
        "modernbert": modernbert_layers,
        "t5": t5_layers,
    }
    return list(families.get(model.config.model_type, llama_layers)(model.base_model))


def hook_layer(layer: Layer, heads: int, gains: Gains, trace: Trace) -> list[Any]:
    is_linear = isinstance(layer.mixer, torch.nn.Linear)  # GPT-2's own kind of layer keeps [in, out]
    bands = (layer.mixer.weight.T if is_linear else layer.mixer.weight).unflatten(0, (heads, -1))

    def keep(name: str, values: torch.Tensor) -> None:
        trace[f"{layer.block}.{name}"] = values.contiguous().clone()

    def keep_input(name: str) -> Callable[..., None]:
        return lambda _module, inputs: keep(name, inputs[0][0])

    def keep_output(name: str) -> Callable[..., None]:
        return lambda _module, _inputs, output: keep(name, (output[0] if isinstance(output, tuple) else output)[0])

    def keep_heads(names: str) -> Callable[..., None]:
        def hook(_module: Any, _inputs: Any, output: torch.Tensor) -> None:
            d_k = bands.shape[1]
            parts = (
                split_heads(layer, heads, d_k, output[0]) if names == "qkv" else [output[0].unflatten(-1, (-1, d_k))]
            )
            for name, part in zip(names, parts, strict=True):
                keep(f"{layer.attention}.hook_{name}", part)

        return hook

    def keep_halves(_module: Any, _inputs: Any, output: torch.Tensor) -> None:
        for name, half in zip(["mlp.hook_pre", "mlp.hook_pre_linear"], output[0].chunk(2, -1), strict=True):
            keep(name, half)

    def damp(_module: Any, inputs: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
        z = inputs[0][0].unflatten(-1, (heads, -1))  # [pos, head, d_k]
        keep(f"{layer.attention}.hook_z", z)
        z = z * torch.tensor([gains.get(f"{layer.heads}.{head}", 1.0) for head in range(heads)])[:, None]
        keep(f"{layer.attention}.hook_result", torch.einsum("phk,hkd->phd", z, bands))
        return (z.flatten(1)[None],)

    parts = ["qkv"] if len(layer.projections) == 1 else ["q", "k", "v"]
    outputs = layer.outputs | {f"hook_{layer.attention}_out": layer.output_norm or layer.mixer}
    return [
        layer.mixer.register_forward_pre_hook(damp),
        *([layer.widening.register_forward_hook(keep_halves)] if layer.widening else []),
        *(
            module.register_forward_hook(keep_heads(names))
            for module, names in zip(layer.projections, parts, strict=True)
        ),
        *(module.register_forward_pre_hook(keep_input(name)) for name, module in layer.inputs.items()),
        *(module.register_forward_hook(keep_output(name)) for name, module in outputs.items()),
    ]


def patterns_of(output: Any) -> dict[str, Any]:
    if "cross_attentions" not in output or not output.cross_attentions:
        return {"blocks.{}.attn": output.attentions}
    return {
        "encoder.{}.attn": output.encoder_attentions,
        "decoder.{}.attn": output.decoder_attentions,
        "decoder.{}.cross_attn": output.cross_attentions,
    }


def run(model: Any, ids: list[int], gains: Gains, **more: list[int]) -> tuple[Trace, float | None]:
    """Gives the activations and a decoder's mean next-token loss. `more` is decoder_input_ids or token_type_ids."""
    trace: Trace = {}
    heads = model.config.get_text_config().num_attention_heads
    handles = [handle for layer in layers_of(model) for handle in hook_layer(layer, heads, gains, trace)]
    inputs = {name: torch.tensor([values]) for name, values in more.items()}
    is_decoder = type(model).__name__.endswith(("LMHeadModel", "ForCausalLM"))
    if is_decoder:
        inputs["labels"] = torch.tensor([ids])
    with torch.no_grad():
        output = model(torch.tensor([ids]), output_attentions=True, use_cache=False, **inputs)
    for handle in handles:
        handle.remove()
    for block in (layer.block for layer in layers_of(model) if layer.parallel):
        trace[f"{block}.hook_resid_mid"] = trace[f"{block}.hook_resid_pre"] + trace[f"{block}.hook_attn_out"]
    for name, patterns in patterns_of(output).items():
        trace |= {f"{name.format(at)}.hook_pattern": pattern[0].contiguous() for at, pattern in enumerate(patterns)}
    if "logits" in output:
        trace["logits"] = output.logits.flatten(0, -2).contiguous()
    return trace, float(output.loss) if is_decoder else None
