"""What the comparisons share: calling the program, and reporting a difference."""

import json
import subprocess
from typing import Any

LOGIT_TOLERANCE = 1e-3


def call(program: str, *arguments: str) -> Any:
    finished = subprocess.run([program, *arguments, "--json"], check=False, capture_output=True, text=True)
    if finished.returncode != 0:
        raise RuntimeError(finished.stderr)
    return json.loads(finished.stdout)


def check(label: str, error: float, tolerance: float) -> bool:
    passed = error <= tolerance
    print(f"{'ok  ' if passed else 'FAIL'} {label}: {error:.2g} (limit {tolerance:g})")
    return passed
