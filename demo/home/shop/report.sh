#!/bin/sh
# Print the day's takings.
set -eu
cd "$(dirname "$0")"

tail -n +2 data/orders.csv | {
  cents=0
  while IFS=, read -r order item quantity price; do
    cents=$((cents + quantity * price))
  done
  printf 'Takings: %d.%02d\n' $((cents / 100)) $((cents % 100))
}
