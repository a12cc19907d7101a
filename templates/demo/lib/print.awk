# Prints each "label,cents" line, then their total.
function row(label, cents) { printf "%-20s %8.2f\n", label, cents / 100 }

{ row($1, $2); total += $2 }
END { row("Total", total) }
