"""What the comparisons share: calling the program, and reporting a difference."""

import json
import subprocess
from typing import Any

LOGIT_TOLERANCE = 1e-3
PYTHIA = "EleutherAI/pythia-70m"


def tolerance_for(name: str, usual: float = LOGIT_TOLERANCE) -> float:
    """Pythia is compared with float64. Its logits pass 1,000, where float32 has steps of 1e-4."""
    return 5 * usual if "/pythia-" in name else usual


def call(program: str, *arguments: str) -> Any:
    finished = subprocess.run([program, *arguments, "--json"], check=False, capture_output=True, text=True)
    if finished.returncode != 0:
        raise RuntimeError(finished.stderr)
    return json.loads(finished.stdout)


def check(label: str, error: float, tolerance: float) -> bool:
    passed = error <= tolerance
    print(f"{'ok  ' if passed else 'FAIL'} {label}: {error:.2g} (limit {tolerance:g})")
    return passed
