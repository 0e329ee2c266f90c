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
