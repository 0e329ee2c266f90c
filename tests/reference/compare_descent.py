"""Compares the worked model's steps of training, as the command and the course show them, with PyTorch's."""

import json
import subprocess
from pathlib import Path

import torch
from checks import call, check

FACTS = {
    "cat": [1, -1, 0],
    "dog": [1, -1, 0],
    "cats": [1, 1, 0],
    "dogs": [1, 1, 0],
    "yesterday": [-1, 0, 1],
    "today": [-1, 0, -1],
}
ANSWERS = ["is", "are", "was", "were"]


def logits_of(text: str, projection: torch.Tensor) -> torch.Tensor:
    """The worked model as docs/guide.md describes it, less its feed-forward layer, for the last word."""
    rows = [[*FACTS.get(word, [0, 0, 0]), place, 0, 0, 0, 0] for place, word in enumerate(text.split())]
    x = torch.tensor(rows, dtype=torch.float64)
    kind, plural, past, place = x[:, :4].T
    scores = [kind[-1] * (4 * 2 * kind - 2 * place) / 2, kind[-1] * 4 * -2 * kind / 2]
    concat = torch.zeros(8, dtype=torch.float64)
    concat[0], concat[4] = scores[0].softmax(0) @ plural, scores[1].softmax(0) @ past
    return (x[-1] + concat @ projection)[4:]


def gradient_of(text: str, answer: str, projection: torch.Tensor) -> torch.Tensor:
    weights = projection.clone().requires_grad_()
    with torch.set_grad_enabled(True):
        loss = torch.nn.functional.cross_entropy(logits_of(text, weights), torch.tensor(ANSWERS.index(answer)))
    return torch.autograd.grad(loss, weights)[0]


def compare_descent(program: str, scratch: Path) -> list[bool]:
    worst = 0.0
    for seed, rate in enumerate([1, 0.3, 2.5]):
        projection = torch.zeros(8, 8, dtype=torch.float64)
        for step in call(program, "descend", "--steps", "24", "--seed", str(seed), "--rate", str(rate))["steps"]:
            gradient = gradient_of(step["text"], step["answer"], projection)
            worst = max(worst, float((gradient - torch.tensor(step["gradient"])).abs().max()))
            projection -= rate * gradient

    report = scratch / "report.json"
    view = ["--stop", "gradient", "--report", str(report), "--out", str(scratch / "gradient.png")]
    subprocess.run([program, "render", *view], check=True, capture_output=True)
    screen = json.loads(report.read_text(encoding="utf-8"))
    cells = [[screen["texts"][f"gradient/cell{row}.{column}"] for column in range(4)] for row in range(2)]
    shown = torch.tensor([[float(cell.replace("\N{MINUS SIGN}", "-")) for cell in row] for row in cells])
    first = gradient_of(screen["text"], "were", torch.zeros(8, 8, dtype=torch.float64))[[0, 4], 4:]
    return [
        check("The worked model, the gradients of 75 steps", worst, 1e-4),
        check("The worked model, the gradient on screen, to two decimals", float((shown - first).abs().max()), 0.005),
    ]
