"""Turns the rows of a prompt set into the passes that score them, and their log-probabilities into a metric."""

import csv
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
from sites import Input, Network

MASK = "[MASK]"


class Pass(NamedTuple):
    own: Input
    other: Input  # the corrupted prompt, going on with the same answer
    last: int  # how many positions are read, from the end


class Reading(NamedTuple):
    """One answer: the pass that scores it, its tokens, and where each is predicted."""

    through: Pass
    tokens: list[int]
    positions: list[int]


@dataclass
class Row:
    prompt: Input
    answers: list[Reading]
    wrong: list[Reading]

    def passes(self) -> set[Pass]:
        return {reading.through for reading in self.answers + self.wrong}


@dataclass
class Task:
    network: Network
    tokenizer: Any
    metric: str
    bos: bool
    restores: bool  # the prompt and the corrupted one change places

    def encode(self, text: str) -> tuple[int, ...]:
        start = [self.network.model.config.bos_token_id] if self.bos else []
        return (*start, *self.tokenizer.encode(text).ids)

    def prompt(self, text: str) -> Input:
        config = self.network.model.config
        return Input(self.encode(text), (config.decoder_start_token_id,) if config.is_encoder_decoder else ())

    def reading(self, texts: tuple[str, str], answer: str) -> Reading:
        model = self.network.model
        own, other = map(self.prompt, texts)
        if type(model).__name__.endswith("Classification"):
            labels = {label: at for at, label in model.config.id2label.items()}
            return Reading(Pass(own, other, 1), [labels[answer]], [0])
        tokens = list(self.tokenizer.encode(answer, add_special_tokens=False).ids)
        if model.config.is_encoder_decoder:
            written = (*own.decoder_ids, *tokens[:-1])
            return Reading(Pass(Input(own.ids, written), Input(other.ids, written), 1), tokens, [*range(len(tokens))])
        if not self.network.is_decoder:
            own, other = (self.prompt(text.replace(MASK, MASK * len(tokens))) for text in texts)
            masks = [at for at, token in enumerate(own.ids) if token == self.tokenizer.token_to_id(MASK)]
            return Reading(Pass(own, other, 1), tokens, masks)
        whole = self.encode(texts[0] + ("" if answer[0] in ",.:" else " ") + answer)
        assert whole[: len(own.ids)] == own.ids, "no token may span the join"
        tail = whole[len(own.ids) : -1]
        tokens = list(whole[1 if self.metric == "loss" else len(own.ids) :])
        through = Pass(Input(own.ids + tail), Input(other.ids + tail), len(tokens))
        return Reading(through, tokens, [*range(-len(tokens), 0)])

    def row(self, cells: dict[str, str]) -> Row:
        texts = (cells["prompt"], cells.get("corrupted") or cells["prompt"])
        texts = (texts[1], texts[0]) if self.restores else texts
        assert len(self.encode(texts[0])) == len(self.encode(texts[1])), texts

        def readings(cell: str) -> list[Reading]:
            return [self.reading(texts, each) for each in (json.loads(cell) if cell.startswith("[") else [cell])]

        wrong = readings(cells["wrong"]) if self.metric.endswith("-diff") else []
        return Row(self.prompt(texts[0]), readings(cells["answer"]), wrong)

    def read(self, path: Path) -> list[Row]:
        return [self.row(cells) for cells in csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())]

    def value(self, row: Row, log_probs_of: Callable[[Pass], torch.Tensor]) -> torch.Tensor:
        """Calls `log_probs_of` once for each of the row's passes."""
        log_probs = cache(log_probs_of)

        def total(readings: list[Reading]) -> torch.Tensor:
            sums = [log_probs(each.through)[each.positions, each.tokens].sum() for each in readings]
            return torch.stack(sums).logsumexp(0)

        right = total(row.answers)
        match self.metric:
            case "logit-diff":
                return right - total(row.wrong)
            case "prob-diff":
                return right.exp() - total(row.wrong).exp()
            case "loss":
                return -right / len(row.answers[0].tokens)
        assert self.metric == "log-prob"
        return right
