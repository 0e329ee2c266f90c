#!/usr/bin/env bash
# Renders lesson.gif, beside this script, with `render` and ImageMagick.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
frames=$(mktemp -d)
trap 'rm -rf "$frames"' EXIT

# Stops of the guided path, from the puzzle to the votes of a trained model. Then a head is turned down.
views=("1" "4" "7" "9" "11" "13" "15" "16" "18" "18 0.0=0.6" "18 0.0=0.3" "18 0.0=0" "22" "22 0.2=0.6" "22 0.2=0.3" "22 0.2=0")
count=0
timed=()
for view in "${views[@]}"; do
  read -r stop gain <<<"$view"
  frame=$frames/$((1000 + count++)).png
  "$here/../../run" render --stop "$stop" ${gain:+--damp "$gain"} --size 1280x720 --out "$frame"
  mogrify -resize 1024x576 "$frame"
  [[ $gain == *=0.* ]] && delay=50 || delay=260
  timed+=(-delay "$delay" "$frame")
done
# One palette for all frames, so that what stands still is stored once.
convert "$frames"/10{07,08,12}.png -append +dither -colors 128 "$frames/palette.gif"
convert "${timed[@]}" +dither -remap "$frames/palette.gif" -layers optimize "$here/lesson.gif"
