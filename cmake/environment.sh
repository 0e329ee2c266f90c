# shellcheck shell=bash
# Creates conda environments inside the checkout. Sourced by ./run and .ci/run, which set $root.

micromamba_version=2.9.0-0

say() { printf 'run: %s\n' "$*" >&2; }

fail() {
  say "$@"
  exit 1
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --location --silent --show-error --retry 3 --output "$2" "$1"
  else
    wget --quiet --output-document "$2" "$1"
  fi
}

fetch_micromamba() {
  local target=$1 published actual
  local url=https://github.com/mamba-org/micromamba-releases/releases/download/$micromamba_version/micromamba-linux-64
  say "no micromamba, mamba or conda on the PATH; fetching micromamba $micromamba_version into ${target%/*}"
  mkdir -p "${target%/*}"
  if ! download "$url" "$target.partial" || ! download "$url.sha256" "$target.sha256"; then
    fail "cannot download $url with curl or wget. Check the network, or install micromamba yourself."
  fi
  read -r published _ <"$target.sha256" || true
  read -r actual _ < <(sha256sum <"$target.partial")
  [[ $published == "$actual" ]] || fail "the downloaded micromamba does not match its published checksum. Try again."
  chmod +x "$target.partial"
  mv "$target.partial" "$target"
}

# An environment has its own path built in, so a moved checkout needs a new one.
environment_stamp() { printf '%s\n' "$1" | cat - "$2"; }

# environment_is_current FOLDER SPEC
environment_is_current() { [[ -f $1/.spec && $(<"$1/.spec") == "$(environment_stamp "$1" "$2")" ]]; }

# create_environment FOLDER SPEC [PLATFORM]
create_environment() {
  local tool packages
  [[ $(uname -sm) == "Linux x86_64" ]] || fail "building needs Linux on x86-64, and this is $(uname -sm)."
  if ! tool=$(type -P micromamba || type -P mamba || type -P conda); then
    tool=${root:?}/.tools/micromamba
    [[ -x $tool ]] || fetch_micromamba "$tool"
    export MAMBA_ROOT_PREFIX=$root/.tools/mamba
  fi
  say "installing the packages of ${2##*/} from conda-forge into $1"
  mapfile -t packages < <(sed -n 's/ *#.*//; /^dependencies:/,$ s/^ *- *//p' "$2")
  rm -rf "$1"
  CONDA_SUBDIR=${3-linux-64} CONDA_OVERRIDE_WIN=${3:+10} \
    "$tool" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${packages[@]}" ||
    fail "the installation failed. Check the network and the free disk space, then run this again."
  environment_stamp "$1" "$2" >"$1/.spec"
}

# update_environment BUILD FOLDER SPEC [PLATFORM]: a new environment also removes the build that the old one made.
update_environment() {
  environment_is_current "$2" "$3" && return
  create_environment "${@:2}"
  rm -rf "$1"
}
