# shellcheck shell=bash
# Finds the licences of conda packages. Sourced by the scripts beside it, which set $env.

# The environment records which package each file came from, and where that package was unpacked.
field() { sed -n "s/^ *\"$1\": \"\(.*\)\",\?\$/\1/p" "$2" | head -1; }
unpacked() {
  local folder
  folder=$(field extracted_package_dir "${env:?}/conda-meta/$1"-[0-9]*.json)
  [[ -d $folder ]] || fail "the package cache no longer holds $1, with its licence. Delete $env, and run this again."
  echo "$folder"
}

# copy_licence PACKAGE FOLDER. A few packages leave their terms to a sibling, or to the file itself.
copy_licence() {
  local to=$2
  case $1 in
    libfreetype6) cp -rL "$(unpacked freetype)/info/licenses" "$to" ;;
    libgcc | libstdcxx) mkdir "$to" && cp "$env/share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION" "$(unpacked binutils_impl_linux-64)/info/licenses/COPYING3" "$to" ;;
    font-ttf-roboto)
      mkdir "$to" && tr -d '\0' <"$env/fonts/Roboto-Regular.ttf" | grep -aoE 'Copyright [0-9]+ The Roboto Project Authors \([^)]*\)' | sort -u >"$to/OFL.txt"
      tail -n +2 "$(unpacked font-ttf-inconsolata)"/info/licenses/* >>"$to/OFL.txt"
      ;;
    *) cp -rL "$(unpacked "$1")/info/licenses" "$to" ;;
  esac
}
