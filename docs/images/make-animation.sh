#!/usr/bin/env bash
# Renders lesson.gif, beside this script, with `render` and ffmpeg.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
films=$(mktemp -d)
trap 'rm -rf "$films"' EXIT

for stop in start embedding dots softmax report mixing logits; do
  "$here/../../run" render --stop "$stop" --size 1280x720 --fps 8 --out "$films/$stop.mp4"
  echo "file '$stop.mp4'" >>"$films/list"
done
# Half as fast again as in the window.
ffmpeg -v error -y -f concat -i "$films/list" -lavfi \
  "setpts=PTS/1.5,fps=12,scale=960:-1:flags=area,split[a][b];[a]palettegen=64[p];[b][p]paletteuse=dither=none:diff_mode=rectangle" \
  "$here/lesson.gif"
