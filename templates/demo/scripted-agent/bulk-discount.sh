# The first attempt is off by one, and its own test misses that. The tester, who never sees it, tries exactly ten.

interviewer() {
  cat <<'EOF'
# Discovery: bulk discount

SIZE: small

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

planner() {
  cat <<'EOF'
# Plan: bulk discount

VERSION-IMPACT: minor

## Discount large lines

Apply the discount in `lib/price.awk`, before rounding. Test small and large lines.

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
  if [ "$HARNESS_TASK" = integration ]; then comparison='>='; else comparison='>'; fi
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
expect_total "twenty items get the discount" 36.00 'Scone,20,2.00'
EOF
  echo "Lines of ten or more get 10% off. Quantities on different lines are not added up."
}

tester() {
  cat >test/discount_acceptance_test.sh <<'EOF'
expect_total "exactly ten items get the discount" 27.00 'Tart,10,3.00'
expect_total "nine items do not" 27.00 'Tart,9,3.00'
EOF
  printf '```proof\ncriteria: [AC1, AC2]\ncheck: test\ntests: [test/discount_acceptance_test.sh]\n```\n'
}

reviewer() {
  if grep -q '>= 10' lib/price.awk; then
    echo '{"status": "pass", "failure_class": null, "findings": [], "subject": "Take 10% off lines of ten or more items"}'
  else
    echo '{"status": "pass", "failure_class": null, "findings": [], "rulings": [
      {"test": "test/discount_acceptance_test.sh", "fault": "code", "reason": "AC1 says ten or more, and exactly ten pay in full"}]}'
  fi
}
