#!/bin/sh
# Runs every test/*_test.sh, from the top of the repository.
status=0

# expect_total NAME TOTAL ORDER [OPTION...]
expect_total() {
  name=$1 expected=$2 order=$3
  shift 3
  actual=$(printf '%b\n' "$order" | sh receipt.sh "$@" | awk '$1 == "Total" { print $2 }')
  if [ "$actual" = "$expected" ]; then
    echo "ok: $name"
  else
    echo "FAIL: $name: expected $expected, got $actual"
    status=1
  fi
}

for file in test/*_test.sh; do . "./$file"; done
exit $status
