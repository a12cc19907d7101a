#!/bin/sh
# Stands in for a model, as a custom provider: the prompt comes on stdin, and the reply goes to stdout.
# Each feature has a file here, with a function for each role. $1 is how many seconds a call takes.
set -eu
prompt=$(cat)
script=$(dirname "$0")/$HARNESS_FEATURE.sh

if [ ! -f "$script" ]; then
  echo "The demo's scripted agent knows only bulk-discount and sales-tax. Queue this in a repository of your own" >&2
  exit 1
fi

reviewer() { echo '{"status": "pass", "failure_class": null, "findings": []}'; }

. "$script"
[ "$1" = 0 ] || sleep "$1"
"$HARNESS_ROLE"
