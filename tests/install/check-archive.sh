#!/usr/bin/env bash
# check-archive.sh ARCHIVE FOLDER: tries the archive in a minimal Debian that it builds in FOLDER, as a user who is not
# root, from a path with spaces. Needs root, debootstrap, Xvfb and a network. Leaves its pictures in FOLDER/home/user.
set -euo pipefail

archive=$1
system=$2
[[ -d $system/etc ]] || debootstrap --variant=minbase --include=ca-certificates bookworm "$system"
mount -t proc proc "$system/proc"
mount --bind /dev "$system/dev"
server=
trap '[[ -z $server ]] || kill "$server"; umount "$system/proc" "$system/dev"' EXIT

# It is on this machine's network, and so must trust the same certificates.
cp /etc/ssl/certs/ca-certificates.crt "$system/etc/ssl/certs/"
home=$system/home/user
rm -rf "$home"
mkdir -p "$home/my apps"
tar --extract --file "$archive" --strip-components=1 --directory "$home/my apps"
chown -R 1500:1500 "$home"
as_user() { chroot --userspec=1500:1500 "$system" env -i --chdir=/home/user HOME=/home/user PATH=/usr/bin:/bin "$@"; }
program="/home/user/my apps/llm-explorer"

echo "With nothing else installed: a download, a prediction and exports"
as_user "$program" predict --model openai-community/gpt2 --bos --top 1 \
  --text "After John and Mary went to the store, John gave a bottle of milk to" | grep Mary
for format in png svg pdf; do
  as_user "$program" render --model openai-community/gpt2 --text "Hello 世界" --out "step 5.$format"
  [[ -s "$home/step 5.$format" ]]
done
as_user "/home/user/my apps/add-to-menu"

echo "With the system's graphics driver: the window"
chroot "$system" apt-get install -y -qq --no-install-recommends libgl1 libgl1-mesa-dri >/dev/null 2>&1
rm -f "$system/tmp/display"
Xvfb -displayfd 1 -screen 0 1280x720x24 -nolisten tcp -noreset >"$system/tmp/display" &
server=$!
until [[ -s $system/tmp/display ]]; do sleep 0.1; done
as_user "DISPLAY=:$(<"$system/tmp/display")" timeout --preserve-status 20 "$program" --report screen.json
grep -o '"flow/head0/fact":"plural"' "$home/screen.json"
echo "The archive works."
