# shellcheck shell=bash
# Gathers what travels with the program: the libraries' licences, and the manual. Sourced by the scripts beside it,
# which set $root and $env. Each copy_licences function also prints its lines of LIST.txt.

# What every desktop program holds of Linux's environment, apart from the libraries that it links.
# shellcheck disable=SC2034
compiled_in=(include/eigen3/Eigen/Core include/fmt/format.h include/nlohmann/json.hpp include/CLI/CLI.hpp include/boost/pfr.hpp
  fonts/{Roboto-Regular,Inconsolata-Regular,DejaVuSans}.ttf)

# An environment records which package each file came from, and where that package was unpacked.
field() { sed -n "s/^ *\"$1\": \"\(.*\)\",\?\$/\1/p" "$2" | head -1; }

# unpacked ENVIRONMENT PACKAGE
unpacked() {
  local folder
  folder=$(field extracted_package_dir "$1/conda-meta/$2"-[0-9]*.json)
  [[ -d $folder ]] || fail "the package cache no longer holds $2, with its licence. Delete $1, and run this again."
  echo "$folder"
}

# copy_licence ENVIRONMENT PACKAGE FOLDER. A few packages leave their terms to a sibling, or to the file itself.
copy_licence() {
  local to=$3/$2
  case $2 in
    libfreetype6) cp -rL "$(unpacked "${env:?}" freetype)/info/licenses" "$to" ;;
    libgcc* | libstdcxx*)
      mkdir "$to"
      cp "$env/share/licenses/gcc-libs/RUNTIME.LIBRARY.EXCEPTION" "$(unpacked "$env" binutils_impl_linux-64)/info/licenses/COPYING3" "$to"
      ;;
    font-ttf-roboto)
      mkdir "$to" && tr -d '\0' <"$env/fonts/Roboto-Regular.ttf" | grep -aoE 'Copyright [0-9]+ The Roboto Project Authors \([^)]*\)' | sort -u >"$to/OFL.txt"
      tail -n +2 "$(unpacked "$env" font-ttf-inconsolata)"/info/licenses/* >>"$to/OFL.txt"
      ;;
    *) cp -rL "$(unpacked "$1" "$2")/info/licenses" "$to" ;;
  esac
}

# copy_licences_of_files ENVIRONMENT FOLDER FILES…: those of the packages that own them.
copy_licences_of_files() {
  local file record package
  for file in "${@:3}"; do
    grep -lF "\"$file\"" "$1"/conda-meta/*.json || fail "no package of $1 owns $file. Delete that folder, and run this again."
  done | sort -u | while IFS= read -r record; do
    package=$(field name "$record")
    copy_licence "$1" "$package" "$2"
    printf '%s %s: %s\n' "$package" "$(field version "$record")" "$(field license "$record")"
  done
}

# copy_licences_of_sources BUILD FOLDER: those of the libraries that the build compiled.
copy_licences_of_sources() {
  local name source file
  while read -r name source; do
    mkdir "$2/$name"
    for file in "$source"/{LICENSE*,COPYING,docs/FTL.TXT,share/doc/*/copyright}; do
      [[ ! -f $file ]] || cp "$file" "$2/$name"
    done
    echo "$name: compiled from $(awk -v name="$name" '$1 == name { print $4 }' "${root:?}/cmake/sources.txt")"
  done <"$1/sources_used.txt"
}

# copy_manual FOLDER
copy_manual() {
  cp -r "$root/docs" "$1"
  rm "$1"/docs/{development,extending,testing,platforms}.md "$1"/docs/images/*.sh
}
