#!/bin/sh
# Check the report against the till.
cd "$(dirname "$0")" || exit

wanted='Takings: 72.55'
if [ "$(sh report.sh)" = "$wanted" ]; then
  echo "ok: $wanted"
else
  echo "FAILED: the report does not say $wanted"
  exit 1
fi
