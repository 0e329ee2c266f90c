"""How often the shipped steering examples work, on texts that are not among their pairs.

Run it as `.tools/ci/bin/python tests/bench/steering_success.py build/llm-explorer`. It needs GPT-2, SmolLM2 and
the sentiment classifier.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

GPT2 = "openai-community/gpt2"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
QUESTIONS = """How do planes fly?|What is the capital of Italy?|Tell me about horses.|How do I cook rice?
Why is grass green?|What is a computer?|Describe a good friend.|When does the sun rise?|What should I read next?
Who wrote Hamlet?|How can I learn to swim?|What is music?"""
OPENINGS = """The new teacher was|Our holiday in the mountains was|When I opened the box, I|The game on Sunday was
My sister said that the party was|The soup tasted|After the meeting, everyone|His second album is|The train ride was
Living in this town is|I tried the new phone, and|The garden looked"""
SMALL_WORDS = {
    "english": "the is are and of to in it you that with for on as can was",
    "french": "le la les un une des du de est et en que qui pour dans je vous il ce c l d sont",
    "spanish": "el la los las un una de del es y en que para con se por son puede",
}


def ask(*arguments: str) -> Any:
    return json.loads(subprocess.check_output([sys.argv[1], *arguments, "--json"]))


def is_in(language: str) -> Callable[[str], bool]:
    def test(text: str) -> bool:
        words = re.findall(r"\w+", text.lower())
        counts = {name: sum(word in small.split() for word in words) for name, small in SMALL_WORDS.items()}
        return counts.pop(language) > max(counts.values())

    return test


def is_negative(text: str) -> bool:
    return bool(ask("predict", "--model", SENTIMENT, "--text", text)["top"][0]["token"] == "NEGATIVE")


def measure(example: str, model: str, how: str, texts: str, has_worked: Callable[[str], bool]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        found = ask("steer", "--model", model, how, "--prompts", example, "--out", f"{folder}/edits.json")
        edits = ["--edits", f"{folder}/edits.json", "--strength", str(found["strength"]), "--length", "24"]
        replies = [ask("reply", "--model", model, how, "--text", text, *edits) for text in re.split(r"[|\n]", texts)]
    plain, steered = (sum(has_worked(reply[key]) for reply in replies) for key in ["plain", "text"])
    print(
        f"| `{example}` | {' '.join(found['heads'])} | {found['strength']} | {plain} → {steered} of {len(replies)} "
        f"| {found['cost']['before']:.2f} → {found['cost']['after']:.2f} |"
    )


if __name__ == "__main__":
    measure("french", SMOL, "--chat", QUESTIONS, is_in("french"))
    measure("spanish", SMOL, "--chat", QUESTIONS, is_in("spanish"))
    measure("gloomy", GPT2, "--bos", OPENINGS, is_negative)
