"""Regenerates tests/fixtures/chat/expected.json: what apply_chat_template makes of each template beside it."""

import json
from pathlib import Path
from typing import Any

import jinja2
import transformers

FIXTURES = Path(__file__).resolve().parent.parent / "fixtures"
TOKENS = {"bos_token": "<s>", "eos_token": "</s>"}
CONVERSATIONS = [
    [("user", "Hi")],
    [("system", "Say 'no'.\n"), ("user", '  {{ 1 + 1 }} \\n "é" 早上好\u3000\n')],
    [("user", "Two?"), ("assistant", "<think>\nOne more.\n</think>\n\nThree. "), ("user", "")],
    [("system", ""), ("user", "a"), ("assistant", "b"), ("user", "c\r\nd")],
    [("user", "a"), ("user", "b")],
]


def expected(template: str, turns: list[dict[str, str]]) -> Any:
    """None where the template refuses the conversation."""
    path = str(FIXTURES / "gpt2-tiny" / "tokenizer.json")
    fast: Any = transformers.PreTrainedTokenizerFast
    try:
        return fast(tokenizer_file=path, **TOKENS).apply_chat_template(
            turns, chat_template=template, add_generation_prompt=True, tokenize=False
        )
    except jinja2.TemplateError:
        return None


conversations = [[{"role": role, "content": content} for role, content in turns] for turns in CONVERSATIONS]
texts = {
    path.name: [expected(path.read_text(), turns) for turns in conversations]
    for path in sorted((FIXTURES / "chat").glob("*.jinja"))
}
everything = {"tokens": TOKENS, "conversations": conversations, "texts": texts}
(FIXTURES / "chat" / "expected.json").write_text(json.dumps(everything, indent=1) + "\n")
