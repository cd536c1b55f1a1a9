#!/usr/bin/env bash
# Lints all Python. Then installs the binding's wheel outside the checkout, and runs its tests and its page's samples.
set -euo pipefail
# shellcheck source=tests/bindings/ports/common.sh
source "$(dirname "$0")/../bindings/ports/common.sh"
export PYTHONDONTWRITEBYTECODE=1
unset PYTHONPATH

cd "$root"
git ls-files -z --cached --others --exclude-standard -- '*.py' '*.pyi' | xargs -0 /usr/bin/python3 -m flake8

wheel=$(engine/sdk/python/build)
cd "$scratch"
/usr/bin/python3 -m venv --without-pip venv
python=$scratch/venv/bin/python
quietly /usr/bin/python3 -m pip --python "$python" install --no-index "$wheel"

mkdir samples
awk '/^```/ { file = $0 == "```python" ? "samples/sample" NR ".py" : ""; next } file { print > file }' \
  "$root/docs/programming/python.md"
/usr/bin/python3 -m flake8 --config "$root/.flake8" samples
mypy=(/usr/bin/python3 -m mypy --strict --cache-dir "$root/build/mypy/python")
"${mypy[@]}" "$root"/engine/sdk/python/shardclock "$root"/bench/python/*.py samples/*.py
PYTHONPATH=$(echo venv/lib/*/site-packages) /usr/bin/python3 -m mypy.stubtest shardclock._native

"$python" -X dev -m unittest discover --start-directory "$root/tests/bindings/python"

start_server
quietly "$shardclock" clock create world
quietly "$shardclock" keygen key
"$shardclock" token --token-key --key-file key >token.key
for sample in samples/*.py; do quietly "$python" -X dev "$sample"; done
