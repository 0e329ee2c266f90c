#!/usr/bin/env bash
# Renders lesson.gif, beside this script, with `render` and ImageMagick.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT

# step, beat, and the step's number of beats
beats=("1 3 3" "2 1 3" "3 2 3" "4 2 9" "4 3 9" "4 9 9" "5 1 6" "5 2 6" "5 3 6" "5 4 6" "8 3 4")
count=0
for entry in "${beats[@]}"; do
  read -r step beat of <<<"$entry"
  for part in 0.06 0.1 0.13 0.16 0.19 0.23 0.3 0.42 0.54 0.66 0.78 1 1 1 1; do
    time=$(awk "BEGIN { print ($beat - 1 + $part) / $of }")
    "$here/../../run" render --step "$step" --time "$time" --size 1280x720 --out "$frames/$((1000 + count++)).png"
  done
done
convert -delay 14 "$frames"/*.png -resize 960x540 +dither -colors 96 -layers optimize "$here/lesson.gif"
