"""Seeded strings that are awkward for a tokenizer."""

import random

PIECES = [
    *[
        "the",
        "The",
        " cat",
        "don't",
        "I'LL",
        "we've",
        "naïve",
        "café",
        "e\u0301",
        "İstanbul",
        "straße",
        "Omar",
        "MARIA",
    ],
    *["早上好", "こんにちは", "안녕", "привет", "مرحبا", "नमस्ते", "ελληνικά", "🙂", "👩‍🔬", "🇳🇿"],
    *["1", "2026", "3.14", "½", "100%", "##x", "%s", '<b>&"', "...", "!?", "—", "$", "_", "<|endoftext|>", "<s>"],
    *[" ", " ", " ", " ", "  ", "\n", "\n\n", "\t", "\u00a0", "\u2003", "\u200b", "\u180e", "\u0085"],
]


def awkward_texts(count: int, seed: int) -> list[str]:
    generator = random.Random(seed)
    return ["".join(generator.choices(PIECES, k=generator.randint(1, 12))) for _ in range(count)]


def harder_texts(count: int, seed: int) -> list[str]:
    """With other families' special tokens, and with characters that normalisers rewrite or drop."""
    generator = random.Random(seed)
    pieces = [
        *PIECES,
        *["[MASK]", "[SEP]", "[mask]", "<mask>", "</s>", "<extra_id_0>", "<|im_start|>", "<unk>", "▁"],
        *[
            "ﬁ",
            "Ａ",
            "①",
            "™",
            "ǅ",
            "ΟΔΟΣ",
            "ẞ",
            "\u1112\u1161\u11ab",
            "ｶﾞ",
            "a\u0323\u0307",
            "\u0301",
            "ไทย",
            "שָׁלוֹם",
            "𠮷",
        ],
        *["\x01", "\x7f", "\u00ad", "\ufeff", "\ufffd", "\ue000", "\u2028", "\u3000", "\u200d", "❤\ufe0f", "x" * 120],
    ]
    return ["".join(generator.choices(pieces, k=generator.randint(1, 12))) for _ in range(count)]
