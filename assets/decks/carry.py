"""Rewrites carried.json with the models that the shipped decks need. Run it after a deck starts to show another model.

Usage: python assets/decks/carry.py build/llm-explorer

What the file already holds is kept, since the decks' notes describe those very weights.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> None:
    folder = Path(__file__).parent
    carried = folder / "carried.json"
    decks = [json.loads(path.read_text()) for path in sorted(folder.glob("*.json")) if path != carried]
    scenes = [scene for deck in decks for scene in deck["scenes"]]
    with tempfile.TemporaryDirectory() as scratch:
        both = Path(scratch) / "both.json"
        both.write_text(json.dumps(decks[0] | {"scenes": scenes, "carried": json.loads(carried.read_text())}))
        subprocess.run([sys.argv[1], "deck", "--scene", both, "--out", both], check=True)
        carried.write_text(json.dumps(json.loads(both.read_text())["carried"], indent=1) + "\n")


if __name__ == "__main__":
    main()
