# The README's test command. Here a missing ptxas is a failure.
find_ptxas
test -x "$GIVENS_PTXAS"
scripts/test
