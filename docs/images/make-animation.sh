#!/usr/bin/env bash
# Renders lesson.gif, beside this script, with `render` and ImageMagick.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT

# step, beat, and the step's number of beats
beats=("1 3 3" "2 1 3" "3 2 3" "4 2 9" "4 3 9" "5 2 6" "5 3 6" "8 3 4")
count=0
timed=()
for entry in "${beats[@]}"; do
  read -r step beat of <<<"$entry"
  for part in 0.08 0.12 0.15 0.18 0.22 0.3 0.42 0.54 0.66 0.78 1; do
    time=$(awk "BEGIN { print ($beat - 1 + $part) / $of }")
    frame=$frames/$((1000 + count++)).png
    "$here/../../run" render --step "$step" --time "$time" --size 1280x720 --out "$frame"
    mogrify -resize 896x504 "$frame"
    [[ $part == 1 ]] && delay=110 || delay=14
    timed+=(-delay "$delay" "$frame")
  done
done
# One palette for all frames, so that what stands still is stored once.
convert "$frames"/10{21,43,76}.png -append +dither -colors 128 "$frames/palette.gif"
convert "${timed[@]}" +dither -remap "$frames/palette.gif" -layers optimize "$here/lesson.gif"
