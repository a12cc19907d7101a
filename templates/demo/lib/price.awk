# Turns "item,quantity,price" into "label,cents".
{
  cents = $2 * $3 * 100
  printf "%d x %s,%d\n", $2, $1, cents + 0.5
}
