#!/bin/sh
# Installs a release of agent-harness, once its checksum matches. Nothing runs until the last line is read.
set -eu

# The release workflow fills in these two.
repository=
version=

usage() {
  cat <<'END'
Usage: sh install.sh [options]

  --prefix DIR             install as DIR/bin/agent-harness (default: ~/.local)
  --version X.Y.Z          the release to install (default: this script's own, or the latest)
  --repository OWNER/NAME  the GitHub repository that publishes it (or $AGENT_HARNESS_REPOSITORY)
  --from DIR|URL           take the archive and SHA256SUMS from there, in place of GitHub
END
}

fail() {
  printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
  exit "${3:-2}"
}

has() { command -v "$1" >/dev/null; }

read_options() {
  prefix=${HOME:-}/.local from=
  repository=${AGENT_HARNESS_REPOSITORY:-$repository}
  while [ $# -gt 0 ]; do
    case $1 in
      -h | --help) usage && exit ;;
      --*=*) name=${1%%=*} value=${1#*=} ;;
      *) name=$1 value=${2:-} && [ $# = 1 ] || shift ;;
    esac
    shift
    case $name in
      --prefix) prefix=$value ;;
      --version) version=${value#v} ;;
      --repository) repository=$value ;;
      --from) from=${value%/} ;;
      *) fail "Unknown option $name" "Add --help to see the usage" ;;
    esac
    [ -n "$value" ] || fail "$name needs a value" "Add --help to see the usage"
  done
  case $prefix in
    \~ | \~/*) prefix=$HOME${prefix#?} ;;
    /* | ?:*) ;;
    *) prefix=$PWD/$prefix ;;
  esac
  prefix=${prefix%/}
  [ -z "$from" ] || return 0
  [ -n "$repository" ] || fail "This script names no repository" "Give --repository OWNER/NAME, or --from DIR"
  from=https://github.com/$repository/releases/latest/download
  [ -z "$version" ] || from=https://github.com/$repository/releases/download/v$version
}

find_target() {
  platform="$(uname -s) $(uname -m)" program=agent-harness
  case $platform in
    "Linux x86_64") target=x86_64-unknown-linux-gnu ;;
    "Linux aarch64" | "Linux arm64") target=aarch64-unknown-linux-gnu ;;
    "Darwin x86_64") target=x86_64-apple-darwin ;;
    "Darwin arm64") target=aarch64-apple-darwin ;;
    MINGW*x86_64 | MSYS*x86_64) target=x86_64-pc-windows-msvc program=agent-harness.exe ;;
    *) fail "There is no release for $platform" "Install from a clone with: deno task install" ;;
  esac
}

fetch() {
  case $from in
    *://*)
      if has curl; then
        curl --fail --silent --show-error --location --retry 2 --output "$work/$1" "$from/$1"
      elif has wget; then
        wget -q -O "$work/$1" "$from/$1"
      else
        fail "Neither curl nor wget is on PATH" "Download $from/$1 yourself, and give its folder with --from"
      fi
      ;;
    *) cp -- "$from/$1" "$work/$1" ;;
  esac || fail "Cannot get $from/$1" "See that the release exists and can be reached"
}

verify() {
  if has sha256sum; then
    actual=$(sha256sum <"$work/$1")
  elif has shasum; then
    actual=$(shasum -a 256 <"$work/$1")
  else
    fail "Neither sha256sum nor shasum is on PATH, so the download cannot be verified" "Install one of them"
  fi
  expected=$(awk -v name="$1" '{ sub(/\r$/, "") } $2 == name || $2 == "*" name { print tolower($1) }' "$work/SHA256SUMS")
  [ -n "$expected" ] || fail "SHA256SUMS does not list $1" "Take both files from the same release" 1
  [ "$expected" = "${actual%% *}" ] ||
    fail "$1 does not match its checksum, so nothing was installed" "Run this again, to download it afresh" 1
}

# A compiled release is one file. A portable one is a folder, which a link in bin/ leads to.
put_in_place() {
  if [ -d "$work/agent-harness/bundle" ]; then
    kind=portable
    rm -rf "$prefix/lib/agent-harness"
    mv "$work/agent-harness" "$prefix/lib/agent-harness"
    ln -sf ../lib/agent-harness/agent-harness "$prefix/bin/$program"
  else
    kind=compiled
    mv -f "$work/agent-harness/$program" "$prefix/bin/$program"
    rm -rf "$prefix/lib/agent-harness"
  fi
}

main() {
  read_options "$@"
  find_target
  archive=agent-harness-$target.tar.gz
  # Under the prefix, since a temporary folder may forbid programs, and a move within it is a rename.
  work=$prefix/lib/agent-harness.$$.new
  mkdir -p "$prefix/bin" "$work" || fail "Cannot install under $prefix" "Choose another folder with --prefix"
  trap 'rm -rf "$work"' EXIT
  trap 'exit 130' HUP INT TERM

  fetch SHA256SUMS
  fetch "$archive"
  verify "$archive"
  (cd "$work" && tar -xzof "$archive") || fail "Cannot unpack $archive" "See that tar and gzip work, and the disk has room"
  installed=$("$work/agent-harness/$program" --version) ||
    fail "The program does not run on this machine" "On Linux it needs glibc. Any earlier installation is as it was"
  put_in_place

  printf 'Installed agent-harness %s (%s) as %s\n' "$installed" "$kind" "$prefix/bin/$program"
  case :$PATH: in
    *:"$prefix/bin":*) ;;
    *) printf 'hint: Add %s to PATH, where the hooks look for it\n' "$prefix/bin" >&2 ;;
  esac
}

main "$@"
