#!/bin/sh
# Usage: join_licenses.sh NOTICE [TITLE FILE]...
set -eu

cat "$1"
shift
while [ $# -gt 0 ]; do
    printf '\n\n==== %s ====\n\n' "$1"
    tr -d '\f' <"$2"
    shift 2
done
