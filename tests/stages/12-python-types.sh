#!/usr/bin/env bash
# Type-checks the Python outside tests/, a folder at a time, since each folder is a program of its own.
set -euo pipefail
cd "$(dirname "$0")/../.."

git ls-files --cached --others --exclude-standard -- '*.py' ':!tests' | xargs -n 1 dirname | sort -u |
  while read -r folder; do mypy --strict --cache-dir=build/mypy/"$folder" "$folder"/*.py; done
