#!/usr/bin/env bash
# Renders the animation and the lesson's pictures beside this script, with `render` and ffmpeg.
set -euo pipefail

here=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

render() { "$here/../../run" render --language en "$@"; }

# picture NAME SIZE OPTIONS…: in 256 colours, which keeps the file small.
picture() {
  render "${@:3}" --size "$2" --out "$scratch/$1.png"
  ffmpeg -v error -y -i "$scratch/$1.png" -lavfi "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=none" "$here/$1.png"
}

picture window 1600x900 --step 5 --beat project --damp 0.2=0 --head 2 \
  --text "recently , after the blizzard , Omar found that the ropes beside the chair"
picture map 1600x900 --map --damp 0.2=0 --head 2 --text "after the rain , yesterday , Omar noticed that the book behind the keys"
picture worked 1366x768 --stop report
picture induction 1280x720 --stop induction
picture presenter 1280x720 --scene attention-10 --slide 7 --clicks 2 --present
picture directions 1366x768 --model openai-community/gpt2 --bos --text "Mary said that" --damp 10.9.d0=-2 \
  --step 5 --beat directions --layer 10 --head 9

for stop in start embedding dots softmax report mixing logits; do
  render --stop "$stop" --size 1280x720 --fps 8 --out "$scratch/$stop.mp4"
  echo "file '$stop.mp4'" >>"$scratch/list"
done
# Half as fast again as in the window.
ffmpeg -v error -y -f concat -i "$scratch/list" -lavfi \
  "setpts=PTS/1.5,fps=12,scale=960:-1:flags=area,split[a][b];[a]palettegen=64[p];[b][p]paletteuse=dither=none:diff_mode=rectangle" \
  "$here/lesson.gif"
