# The request names no rate, so the interviewer asks. The rate is the first number in the answer, or else 20.

rate=$(printf '%s\n' "$prompt" | LC_ALL=C awk '
  answered && /^# / { exit }
  answered && match($0, /[0-9]+([.,][0-9]+)?/) { rate = substr($0, RSTART, RLENGTH); exit }
  /^Asked: What is the tax rate/ { answered = 1 }
  END { sub(/,/, ".", rate); if (answered) print (rate == "" ? 20 : rate + 0) }')

interviewer() {
  cat <<'EOF'
# Discovery: sales tax

## Intent & Scope
With `--tax`, the receipt gains a line for sales tax, and the total includes it.

## Edge Cases
- Tax is worked out once, on the sum of the lines.

## Non-functionals
- The tax is rounded to the nearest cent.

## Acceptance Criteria
- AC1: Without `--tax`, the receipt is unchanged.
EOF
  if [ -n "$rate" ]; then
    echo "- AC2: With \`--tax\`, the total includes $rate% tax."
  else
    printf '\n## Open questions\n- What is the tax rate? Neither the request nor the repository names one.\n'
  fi
}

researcher() {
  cat <<'EOF'
# Context

## What exists
- `receipt.sh` pipes `lib/price.awk` into `lib/print.awk`, as `label,cents` lines. It has no options yet.
- `expect_total` in `test/run.sh` passes further arguments on to `receipt.sh`.
EOF
}

planner() {
  cat <<'EOF'
# Plan: sales tax

VERSION-IMPACT: minor

## Add the tax line

Add a stage, `lib/tax.awk`, between pricing and printing. Test with and without `--tax`.

```task
id: tax
agent: specialist-backend
footprint: [receipt.sh, lib/tax.awk, test/tax_test.sh]
satisfies: [AC1, AC2]
```

```proof
criteria: [AC1, AC2]
check: test
tests: [test/tax_test.sh]
```
EOF
}

developer() {
  cat >receipt.sh <<'EOF'
#!/bin/sh
# Reads an order on stdin and prints its receipt. --tax adds sales tax.
lib=$(dirname "$0")/lib
export LC_ALL=C

tax() { if [ "$1" = --tax ]; then awk -F, -f "$lib/tax.awk"; else cat; fi; }

awk -F, -f "$lib/price.awk" | tax "$1" | awk -F, -f "$lib/print.awk"
EOF
  cat >lib/tax.awk <<EOF
# Passes "label,cents" lines on, and adds one for sales tax.
BEGIN { percent = $rate }
{ print; sum += \$2 }
END { printf "Tax at %s%%,%d\n", percent, sum * percent / 100 + 0.5 }
EOF
  total=$(LC_ALL=C awk "BEGIN { printf \"%.2f\", (10000 + int(10000 * $rate / 100 + 0.5)) / 100 }")
  cat >test/tax_test.sh <<EOF
expect_total "no tax unless asked" 100.00 'Teapot,1,100.00'
expect_total "tax at $rate%" $total 'Teapot,1,100.00' --tax
EOF
  echo "Added --tax at $rate%, with two tests."
}

tester() {
  percent=$(printf '%s\n' "$prompt" | sed -n 's/.*the total includes \([0-9.]*\)% tax.*/\1/p' | head -n 1)
  total=$(LC_ALL=C awk "BEGIN { printf \"%.2f\", (4000 + int(4000 * $percent / 100 + 0.5)) / 100 }")
  cat >test/tax_acceptance_test.sh <<EOF
expect_total "two lines bear no tax unless asked" 40.00 'Cup,1,15.00\nJug,1,25.00'
expect_total "tax is on the sum of the lines" $total 'Cup,1,15.00\nJug,1,25.00' --tax
EOF
  printf '```proof\ncriteria: [AC1, AC2]\ncheck: test\ntests: [test/tax_acceptance_test.sh]\n```\n'
}
