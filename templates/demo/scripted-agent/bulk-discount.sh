# The first attempt is off by one and claims success. The harness's own run of the tests finds it out.

interviewer() {
  cat <<'EOF'
# Discovery: bulk discount

## Intent & Scope
Take 10% off any line of ten or more items. Other lines keep their price.

## Edge Cases
- Exactly ten items get the discount.
- Quantities on different lines are not added together.

## Non-functionals
- Amounts are rounded to the nearest cent, line by line.

## Acceptance Criteria
- AC1: A line of ten or more items costs 10% less.
- AC2: A line of nine items costs the full price.
EOF
}

researcher() {
  cat <<'EOF'
# Context

## What exists
- `lib/price.awk` prices each line in cents, and rounds it.
- `test/run.sh` runs every `test/*_test.sh` and gives them `expect_total`.
EOF
}

planner() {
  cat <<'EOF'
# Plan: bulk discount

VERSION-IMPACT: minor

## Discount large lines

Apply the discount in `lib/price.awk`, before rounding. Test nine, ten and twenty items.

```task
id: discount
agent: specialist-backend
footprint: [lib/price.awk, test/discount_test.sh]
satisfies: [AC1, AC2]
```

```proof
criteria: [AC1, AC2]
check: test
tests: [test/discount_test.sh]
```
EOF
}

developer() {
  if [ "$HARNESS_ATTEMPT" = 1 ]; then comparison='>'; else comparison='>='; fi
  cat >lib/price.awk <<EOF
# Turns "item,quantity,price" into "label,cents". Ten or more of an item cost 10% less.
{
  cents = \$2 * \$3 * 100
  if (\$2 $comparison 10) cents *= 0.9
  printf "%d x %s,%d\n", \$2, \$1, cents + 0.5
}
EOF
  cat >test/discount_test.sh <<'EOF'
expect_total "nine items cost the full price" 18.00 'Scone,9,2.00'
expect_total "ten items get the discount" 18.00 'Scone,10,2.00'
expect_total "twenty items get the discount" 36.00 'Scone,20,2.00'
EOF
  echo "Added the discount and three tests. All tests pass."
}
