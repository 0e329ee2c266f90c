"""Trains a small tokenizer of each kind with Hugging Face's tokenizers, and writes it with the ids that it gives."""

import json
from pathlib import Path
from typing import Any

from texts import awkward_texts, harder_texts
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers

FOLDER = Path(__file__).parents[1] / "fixtures/tokenizers"
TRAINING = [text for text in awkward_texts(300, seed=1) if "早" not in text and "🙂" not in text]
WORDS = r"(?i:'s|'t|'ll)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"


def trained(model: Any, trainer: Any, **parts: Any) -> Tokenizer:
    tokenizer = Tokenizer(model)
    for name, part in parts.items():
        setattr(tokenizer, name, part)
    tokenizer.train_from_iterator(TRAINING, trainer)
    return tokenizer


def make_tokenizers() -> dict[str, Tokenizer]:
    size: dict[str, Any] = {"vocab_size": 420, "show_progress": False}
    wordpiece = trained(
        models.WordPiece(unk_token="[UNK]", max_input_chars_per_word=14),
        trainers.WordPieceTrainer(special_tokens=["[UNK]", "[CLS]", "[SEP]", "[MASK]"], **size),
        normalizer=normalizers.BertNormalizer(),
        pre_tokenizer=pre_tokenizers.BertPreTokenizer(),
        post_processor=processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1)),
        decoder=decoders.WordPiece(),
    )
    unigram = trained(
        models.Unigram(),
        trainers.UnigramTrainer(special_tokens=["<pad>", "</s>", "<unk>"], unk_token="<unk>", **size),
        normalizer=normalizers.Sequence([normalizers.NFKC(), normalizers.Strip()]),
        pre_tokenizer=pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]),
        post_processor=processors.TemplateProcessing("$A </s>", special_tokens=[("</s>", 1)]),
        decoder=decoders.Metaspace(),
    )
    split = trained(
        models.BPE(ignore_merges=True),
        trainers.BpeTrainer(
            special_tokens=["<s>", "</s>"], initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **size
        ),
        normalizer=normalizers.NFC(),
        pre_tokenizer=pre_tokenizers.Sequence(
            [
                pre_tokenizers.Split(Regex(WORDS), "isolated"),
                pre_tokenizers.Digits(individual_digits=True),
                pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
            ]
        ),
        post_processor=processors.RobertaProcessing(("</s>", 1), ("<s>", 0)),
        decoder=decoders.ByteLevel(),
    )
    split.add_special_tokens([AddedToken("<mask>", lstrip=True, rstrip=True, normalized=True)])

    def with_bytes(**parts: Any) -> Tokenizer:
        """Some bytes have no token, so that unknown characters occur too."""
        names = ["<unk>", "<s>", *(f"<0x{byte:02X}>" for byte in range(0xF0))]
        tokenizer = trained(
            models.BPE(unk_token="<unk>", fuse_unk=True, byte_fallback=True),
            trainers.BpeTrainer(special_tokens=names, vocab_size=620, show_progress=False),
            decoder=decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]),
            **parts,
        )
        description = json.loads(tokenizer.to_str())
        description["added_tokens"] = description["added_tokens"][:2]
        return Tokenizer.from_str(json.dumps(description))

    return {
        "wordpiece": wordpiece,
        "unigram": unigram,
        "split-bpe": split,
        "prepend-bpe": with_bytes(
            normalizer=normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
        ),
        "metaspace-bpe": with_bytes(pre_tokenizer=pre_tokenizers.Metaspace(prepend_scheme="first", split=False)),
        # As Gemma's, but with more to cut after, since no space is left by then.
        "merged-bpe": with_bytes(
            normalizer=normalizers.Replace(" ", "▁"),
            pre_tokenizer=pre_tokenizers.Split(Regex(r" |\t|e"), "merged_with_previous"),
        ),
    }


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    for name, tokenizer in make_tokenizers().items():
        cases = [{"text": text, "ids": tokenizer.encode(text).ids} for text in ["", *harder_texts(150, seed=2)]]
        contents = {"tokenizer": json.loads(tokenizer.to_str()), "cases": cases}
        (FOLDER / f"{name}.json").write_text(json.dumps(contents, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
