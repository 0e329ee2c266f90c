"""What the comparisons share: calling the program, and reporting a difference."""

import json
import subprocess
from typing import Any

LOGIT_TOLERANCE = 1e-3
PYTHIA = "EleutherAI/pythia-70m"
# In its later layers, transformers' own float32 and float64 runs differ by 7e-3, in patterns and in logits.
PYTHIA_TOLERANCE = 3e-2


def tolerance_for(name: str, usual: float = LOGIT_TOLERANCE) -> float:
    return PYTHIA_TOLERANCE if name == PYTHIA else usual


def call(program: str, *arguments: str) -> Any:
    finished = subprocess.run([program, *arguments, "--json"], check=False, capture_output=True, text=True)
    if finished.returncode != 0:
        raise RuntimeError(finished.stderr)
    return json.loads(finished.stdout)


def check(label: str, error: float, tolerance: float) -> bool:
    passed = error <= tolerance
    print(f"{'ok  ' if passed else 'FAIL'} {label}: {error:.2g} (limit {tolerance:g})")
    return passed
