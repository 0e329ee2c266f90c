"""Regenerates tests/fixtures/families/: a small random checkpoint of each family, and what transformers makes of it.

Run it as `.tools/ci/bin/python tests/reference/make_family_fixtures.py`.
"""

import json
import shutil
from pathlib import Path
from typing import Any

import hooks
import torch
import transformers as hf
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

FOLDER = Path(__file__).resolve().parent.parent / "fixtures" / "families"
VOCABULARY = 97
MASK = 4
IDS = [2, 17, 61, MASK, 42, 42, 3, 1, 96, 7, 3]  # 1 is RoBERTa's padding, which has a position of its own
SECOND_SENTENCE = 7
DECODER_IDS = [0, 55, 8, 8, 31, 90, 12, 77]
GAINS = {"0.1": 0.0, "0.2": 0.35, "1.0": 2.0}
STACKED_GAINS = {"enc.0.1": 0.0, "enc.1.2": 1.6, "dec.1.0": 0.35, "cross.0.2": 0.0, "cross.2.1": 2.0}
LABELS = {"id2label": {0: "NEGATIVE", 1: "POSITIVE", 2: "100% *mixed*"}}
WORDS = "the quick brown fox jumps over a lazy dog , and Paris is the capital of France . translate to German : yes"


def make_tokenizer(template: dict[str, str]) -> Tokenizer:
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(vocab_size=VOCABULARY, special_tokens=special, show_progress=False)
    tokenizer.train_from_iterator([WORDS], trainer)
    if template:
        tokenizer.post_processor = processors.TemplateProcessing(
            **template, special_tokens=[("[CLS]", 2), ("[SEP]", 3)]
        )
    return tokenizer


def save(name: str, model: Any, dtype: torch.dtype = torch.float32, shard_size: str = "1GB") -> None:
    """At the default initialisation, and with zero biases, even a wrong formula would pass."""
    with torch.no_grad():
        for part, parameter in model.named_parameters():
            is_scale = "norm" in part.lower() and part.endswith("weight") and "gemma" not in name  # which adds 1
            parameter.normal_(1.0 if is_scale else 0.0, 0.3)
    model.to(dtype).save_pretrained(FOLDER / name, max_shard_size=shard_size)
    (FOLDER / name / "generation_config.json").unlink(missing_ok=True)
    templates = {
        "bert": {"single": "[CLS] $A [SEP]", "pair": "[CLS] $A [SEP] $B:1 [SEP]:1"},
        "t5": {"single": "$A [SEP]"},
    }
    template = next((each for family, each in templates.items() if family in name), {})
    make_tokenizer(template).save(str(FOLDER / name / "tokenizer.json"), pretty=False)


def record(name: str) -> dict[str, Any]:
    model = hooks.load(str(FOLDER / name))
    heads = model.config.get_text_config().num_attention_heads
    case: dict[str, Any] = {"ids": IDS, "gains": {head: gain for head, gain in GAINS.items() if int(head[2]) < heads}}
    more = {}
    if model.config.is_encoder_decoder and model.can_generate():
        case |= {"decoder_ids": DECODER_IDS, "gains": STACKED_GAINS}
        more["decoder_input_ids"] = DECODER_IDS
    if name.startswith("bert"):
        case["second_sentence"] = SECOND_SENTENCE
        more["token_type_ids"] = [int(at >= SECOND_SENTENCE) for at in range(len(IDS))]
    expected: hooks.Trace = {}
    for kind, gains in [("undamped", {}), ("damped", case["gains"])]:
        expected |= {f"{kind}.{key}": values for key, values in hooks.run(model, IDS, gains, **more)[0].items()}
    save_file(expected, FOLDER / f"{name}.expected.safetensors")
    if model.can_generate():
        inputs = {key: torch.tensor([values]) for key, values in more.items()}
        written = model.generate(
            torch.tensor([IDS]),
            **inputs,
            attention_mask=torch.ones(1, len(IDS)),
            max_new_tokens=6,
            do_sample=False,
            eos_token_id=None,
            use_cache=False,
        )
        case["generated"] = written[0, -6:].tolist()
    return case


def make_encoders() -> None:
    shared = {"vocab_size": VOCABULARY, "max_position_embeddings": 80}
    bert = shared | {"hidden_size": 15, "num_attention_heads": 3, "num_hidden_layers": 2, "intermediate_size": 19}
    distilled = shared | {"dim": 15, "n_heads": 3, "n_layers": 2, "hidden_dim": 19}
    save("bert", hf.BertForMaskedLM(hf.BertConfig(**bert, layer_norm_eps=1e-3)))
    save(
        "bert-classifier",
        hf.BertForSequenceClassification(hf.BertConfig(**bert, **LABELS, hidden_act="relu")),
        torch.float16,
    )
    save("bert-bare", hf.BertModel(hf.BertConfig(**bert)))
    save("distilbert", hf.DistilBertForMaskedLM(hf.DistilBertConfig(**distilled)))
    save("distilbert-classifier", hf.DistilBertForSequenceClassification(hf.DistilBertConfig(**distilled, **LABELS)))
    untied = hf.RobertaConfig(**bert, type_vocab_size=1, hidden_act="gelu_new", tie_word_embeddings=False)
    save("roberta", hf.RobertaForMaskedLM(untied))
    save("roberta-classifier", hf.RobertaForSequenceClassification(hf.RobertaConfig(**bert, type_vocab_size=1)))

    # As in the published BERT, whose norms keep TensorFlow's names.
    path = FOLDER / "bert" / "model.safetensors"
    tensors = {
        key.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): values.clone()
        for key, values in load_file(path).items()
    }
    save_file(tensors, path, {"format": "pt"})


def make_t5() -> None:
    sizes = {
        "vocab_size": VOCABULARY,
        "d_model": 14,
        "d_kv": 5,
        "num_heads": 3,
        "d_ff": 19,
        "num_layers": 2,
        "num_decoder_layers": 3,
    }
    sizes |= {
        "relative_attention_num_buckets": 8,
        "relative_attention_max_distance": 7,
        "decoder_start_token_id": 0,
        "eos_token_id": 3,
    }
    save("t5", hf.T5ForConditionalGeneration(hf.T5Config(**sizes)))
    gated = hf.T5ForConditionalGeneration(
        hf.T5Config(**sizes, feed_forward_proj="gated-gelu", tie_word_embeddings=False)
    )
    gated.lm_head.weight = torch.nn.Parameter(gated.lm_head.weight.clone())  # as in Flan-T5
    save("t5-gated", gated, torch.bfloat16)
    save("t5-encoder", hf.T5EncoderModel(hf.T5Config(**sizes)))


def make_llamas() -> None:
    sizes = {
        "vocab_size": VOCABULARY,
        "hidden_size": 24,
        "intermediate_size": 19,
        "num_hidden_layers": 2,
        "max_position_embeddings": 80,
    }
    # Of a head's four pairs, this keeps one, slows two, and leaves one between.
    scaled = {
        "rope_type": "llama3",
        "rope_theta": 200.0,
        "factor": 8.0,
        "low_freq_factor": 1.0,
        "high_freq_factor": 4.0,
        "original_max_position_embeddings": 48,
    }
    llama = hf.LlamaConfig(
        **sizes,
        num_attention_heads=6,
        num_key_value_heads=2,
        head_dim=8,
        rope_parameters=scaled,
        attention_bias=True,
        mlp_bias=True,
    )
    save("llama", hf.LlamaForCausalLM(llama))
    qwen2 = hf.Qwen2Config(**sizes, num_attention_heads=4, num_key_value_heads=2, tie_word_embeddings=True)
    save("qwen2", hf.Qwen2ForCausalLM(qwen2), torch.bfloat16, "8KB")
    qwen3 = hf.Qwen3Config(
        **sizes, num_attention_heads=3, num_key_value_heads=1, head_dim=10, rope_theta=500.0, rms_norm_eps=1e-2
    )
    save("qwen3", hf.Qwen3ForCausalLM(qwen3), torch.float16)


def make_neox() -> None:
    sizes = {"vocab_size": VOCABULARY, "intermediate_size": 19, "num_hidden_layers": 2, "max_position_embeddings": 80}
    half = {"rope_type": "default", "rope_theta": 200.0, "partial_rotary_factor": 0.5}
    parallel = hf.GPTNeoXConfig(**sizes, hidden_size=24, num_attention_heads=3, rope_parameters=half)
    save("gpt-neox", hf.GPTNeoXForCausalLM(parallel))
    sequential = hf.GPTNeoXConfig(
        **sizes,
        hidden_size=32,
        num_attention_heads=2,
        rope_parameters=half | {"partial_rotary_factor": 0.25},
        use_parallel_residual=False,
        layer_norm_eps=1e-3,
    )
    save("gpt-neox-sequential", hf.GPTNeoXForCausalLM(sequential), torch.float16)


def make_recent() -> None:
    """Every window is shorter than the tests' texts, and so is the context that long RoPE was trained on."""
    sizes = {"vocab_size": VOCABULARY, "hidden_size": 24, "intermediate_size": 19, "num_hidden_layers": 2}
    sizes |= {"max_position_embeddings": 80, "pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3}
    grouped = sizes | {"num_attention_heads": 4, "num_key_value_heads": 2}
    yarn = {
        "rope_type": "yarn",
        "rope_theta": 50.0,
        "factor": 4.0,
        "original_max_position_embeddings": 20,
        "beta_fast": 2.0,
        "beta_slow": 0.5,
    }
    mistral = hf.MistralConfig(**grouped, head_dim=12, sliding_window=3, rope_parameters=yarn)
    save("mistral", hf.MistralForCausalLM(mistral), torch.bfloat16)
    save("olmo2", hf.Olmo2ForCausalLM(hf.Olmo2Config(**grouped)))
    long = {
        "rope_type": "longrope",
        "rope_theta": 100.0,
        "partial_rotary_factor": 0.75,
        "short_factor": [1.0, 1.2, 1.5],
        "long_factor": [2.0, 3.5, 9.0],
    }
    phi3 = hf.Phi3Config(
        **grouped | {"hidden_size": 32}, sliding_window=4, original_max_position_embeddings=5, rope_parameters=long
    )
    save("phi3", hf.Phi3ForCausalLM(phi3), torch.bfloat16)

    gemma = grouped | {"head_dim": 8, "sliding_window": 3, "query_pre_attn_scalar": 5}
    save(
        "gemma2",
        hf.Gemma2ForCausalLM(hf.Gemma2Config(**gemma, attn_logit_softcapping=1.5, final_logit_softcapping=3.0)),
    )
    older = {"rope_scaling": {"rope_type": "linear", "factor": 3.0}, "rope_theta": 900.0, "rope_local_base_freq": 30.0}
    gemma3 = hf.Gemma3TextConfig(**gemma, **older, sliding_window_pattern=2)
    save("gemma3-text", hf.Gemma3ForCausalLM(gemma3), torch.bfloat16)
    vision = {
        "hidden_size": 4,
        "intermediate_size": 4,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "image_size": 4,
        "patch_size": 2,
    }
    save(
        "gemma3",
        hf.Gemma3ForConditionalGeneration(
            hf.Gemma3Config(text_config=gemma3, vision_config=vision, mm_tokens_per_image=4)
        ),
    )

    experts = grouped | {"num_experts": 5, "num_experts_per_tok": 2, "moe_intermediate_size": 11}
    save("qwen3-moe", hf.Qwen3MoeForCausalLM(hf.Qwen3MoeConfig(**experts, norm_topk_prob=True)))
    unscaled = hf.Qwen3MoeConfig(**experts, use_sliding_window=True, sliding_window=3)
    save("qwen3-moe-unscaled", hf.Qwen3MoeForCausalLM(unscaled), torch.bfloat16)

    encoder = sizes | {
        "num_attention_heads": 3,
        "local_attention": 4,
        "global_attn_every_n_layers": 2,
        "cls_token_id": 2,
        "sep_token_id": 3,
    }
    encoder |= {"global_rope_theta": 900, "local_rope_theta": 30}
    save("modernbert", hf.ModernBertForMaskedLM(hf.ModernBertConfig(**encoder)))
    biases = dict.fromkeys(["norm_bias", "attention_bias", "mlp_bias", "classifier_bias"], True)
    classifier = hf.ModernBertConfig(**encoder, **biases, **LABELS, classifier_activation="silu")
    save("modernbert-classifier", hf.ModernBertForSequenceClassification(classifier))


def main() -> None:
    torch.manual_seed(0)
    shutil.rmtree(FOLDER, ignore_errors=True)
    make_encoders()
    make_t5()
    make_llamas()
    make_neox()
    make_recent()
    names = sorted(path.name for path in FOLDER.iterdir())
    lines = [f"{json.dumps(name)}: {json.dumps(record(name))}" for name in names]
    (FOLDER / "cases.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
