"""Compares what the Lab scores with what transformers gives for the joined text."""

import csv
import json
import math
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hooks
import torch
from checks import LOGIT_TOLERANCE, PYTHIA, call, check, tolerance_for
from texts import Pair, awkward_pairs
from transformers import AutoTokenizer

GPT2 = "openai-community/gpt2"
AFTER_MASK = " and more."


@dataclass
class Scored:
    prompt_ids: list[int]
    answer_ids: list[int]
    run_ids: list[int]  # what the model reads
    first_row: int = 0  # of the logits that predict the answer


def common_length(first: list[int], second: list[int]) -> int:
    differences = [at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b]
    return min([*differences, len(first), len(second)])


def log_prob_of(logits: torch.Tensor, ids: list[int]) -> float:
    """`logits` is [len(ids), vocabulary]."""
    return float(logits.log_softmax(-1)[range(len(ids)), ids].sum())


def answer_logits(model: Any, batch: list[Scored]) -> Any:
    """For each case, [answer's tokens, vocabulary]. The unembedding gets only the rows that are read."""
    ids = torch.tensor([case.run_ids for case in batch])
    if model.config.is_encoder_decoder:
        return model(ids, labels=torch.tensor([case.answer_ids for case in batch])).logits
    if model.get_output_embeddings() is None:
        return model(ids).logits[:, None]

    def rows_read(_module: Any, inputs: Any) -> Any:
        pairs = zip(inputs[0], batch, strict=True)
        return torch.cat([rows[case.first_row :][: len(case.answer_ids)] for rows, case in pairs])

    with model.get_output_embeddings().register_forward_pre_hook(rows_read):
        return model(ids).logits.split([len(case.answer_ids) for case in batch])


def log_probs_of(model: Any, cases: list[Scored]) -> list[float]:
    """Cases of one shape run as a batch, which is several times as fast and needs no padding."""
    writes = model.config.is_encoder_decoder
    batches = defaultdict(list)
    for index, case in enumerate(cases):
        batches[len(case.run_ids), len(case.answer_ids) if writes else 0].append(index)
    log_probs = [0.0] * len(cases)
    for batch in batches.values():
        for index, logits in zip(batch, answer_logits(model, [cases[index] for index in batch]), strict=True):
            log_probs[index] = log_prob_of(logits, cases[index].answer_ids)
    return log_probs


def as_continuation(tokenizer: Any, stem: str, answer: str) -> Scored:
    whole = tokenizer(stem + answer).input_ids
    first = common_length(tokenizer(stem).input_ids, whole)
    return Scored(whole[:first], whole[first:], whole, first - 1)


def as_mask(tokenizer: Any, stem: str, answer: str) -> Scored:
    whole = tokenizer(stem + answer + AFTER_MASK).input_ids
    first = common_length(tokenizer(stem.rstrip(" ")).input_ids[:-1], whole)
    end = len(tokenizer(stem + answer).input_ids) - 1
    mask = [tokenizer.mask_token_id]
    masked = whole[:first] + mask * (end - first) + whole[end:]
    return Scored(whole[:first] + mask + whole[end:], whole[first:end], masked, first)


def as_translation(tokenizer: Any, stem: str, answer: str) -> Scored:
    source = tokenizer(stem).input_ids
    return Scored(source, tokenizer(answer, add_special_tokens=False).input_ids, source)


def as_label(tokenizer: Any, stem: str, label: int) -> Scored:
    ids = tokenizer(stem).input_ids
    return Scored(ids, [label], ids)


def expects_no_space(model: Any, tokenizer: Any, pair: Pair) -> bool:
    """The joined text is far likelier without the space, and the model does clearly better than chance on it."""
    texts = [tokenizer(pair.stem + gap + pair.answer).input_ids for gap in ["", " "]]
    closed, spaced = log_probs_of(model, [Scored(ids[:1], ids[1:], ids) for ids in texts])
    odds = 100 if pair.stem[-1].isalnum() else 3
    return closed - spaced > math.log(odds) and -closed / (len(texts[0]) - 1) < math.log(model.config.vocab_size) - 1


def case_for(model: Any, tokenizer: Any, pair: Pair, join: str) -> tuple[dict[str, str], Scored]:
    """A row of a prompt set, and what should be scored for it."""
    kind = type(model).__name__
    row = {"prompt": pair.prompt, "answer": pair.answer}
    stem, answer = (pair.prompt, pair.answer) if join == "exact" else (pair.stem, pair.gap + pair.answer.strip())
    if kind.endswith("MaskedLM"):
        row["prompt"] += "[MASK]" + AFTER_MASK
        return row, as_mask(tokenizer, pair.prompt, pair.answer if join == "exact" else pair.answer.strip())
    if kind.endswith("Classification"):
        row["answer"] = model.config.id2label[len(pair.answer) % 2]
        return row, as_label(tokenizer, stem, len(pair.answer) % 2)
    if model.config.is_encoder_decoder:
        return row, as_translation(tokenizer, stem, answer if join == "exact" else answer.strip())
    if join == "auto" and pair.is_open and expects_no_space(model, tokenizer, pair):
        answer = pair.answer
    return row, as_continuation(tokenizer, stem, answer)


def compare_awkward_pairs(program: str, name: str, scratch: Path, count: int) -> list[bool]:
    model = hooks.load_exact(name) if name == PYTHIA else hooks.load(name)
    tokenizer = AutoTokenizer.from_pretrained(name)
    results = []
    known: dict[str, float] = {}  # many pairs make the same tokens under both joins
    for join in ["auto", "exact"]:
        cases = [case_for(model, tokenizer, pair, join) for pair in awkward_pairs(count + 10, seed=4)]
        # An answer that the tokenizer cannot spell is refused.
        unknown = None if "Classification" in type(model).__name__ else tokenizer.unk_token_id
        cases = [(row, each) for row, each in cases if each.answer_ids and unknown not in each.answer_ids][:count]
        path = scratch / "pairs.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row, _ in cases))
        rows = call(program, "check", "--model", name, "--prompts", str(path), "--join", join)["rows"]
        differing, error = 0, 0.0
        new = {repr(scored): scored for _, scored in cases if repr(scored) not in known}
        known |= zip(new, log_probs_of(model, list(new.values())), strict=True)
        for ours, (row, theirs) in zip(rows, cases, strict=True):
            if (ours["prompt_ids"], ours["answer_ids"]) == (theirs.prompt_ids, theirs.answer_ids):
                error = max(error, abs(ours["log_prob"] - known[repr(theirs)]))
            else:
                differing += 1
                print(f"     {row} is scored as {ours['prompt_ids']} {ours['answer_ids']}, and not as {theirs}")
        results += [
            check(f"{name}, --join {join}, pairs with other tokens among {len(cases)}", differing, 0),
            check(f"{name}, --join {join}, log-probabilities", error, tolerance_for(name)),
        ]
    return results


def compare_greater_than(program: str, scratch: Path) -> list[bool]:
    model, tokenizer = hooks.load(GPT2), AutoTokenizer.from_pretrained(GPT2)
    call(program, "prompts", "greater-than", "--out", str(scratch / "years.csv"))
    differences = []
    with (scratch / "years.csv").open(encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            ids = tokenizer(row["prompt"]).input_ids
            probabilities = model(torch.tensor([ids])).logits[0, -1].softmax(-1)
            sums = []
            for side in ["answer", "wrong"]:
                joined = [tokenizer(row["prompt"] + year).input_ids for year in json.loads(row[side])]
                assert all(whole[:-1] == ids for whole in joined), "a year's last two digits must be one token"
                sums.append(float(probabilities[[whole[-1] for whole in joined]].sum()))
            differences.append(sums[0] - sums[1])
    theirs = sum(differences) / len(differences)
    ours = call(program, "check", "--model", GPT2, "--prompts", "greater-than")["baseline"]
    return [
        check(f"greater-than, {ours:.4f} against transformers", abs(ours - theirs), LOGIT_TOLERANCE),
        check("greater-than, against the published 0.81", abs(ours - 0.81), 0.06),
    ]
