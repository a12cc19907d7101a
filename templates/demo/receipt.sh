#!/bin/sh
# Reads an order on stdin and prints its receipt.
lib=$(dirname "$0")/lib
export LC_ALL=C

awk -F, -f "$lib/price.awk" | awk -F, -f "$lib/print.awk"
