#!/usr/bin/env bash
# Installs a wheel or a git URL in a clean environment outside the checkout, and uses it there.
# Usage: [PYTHON=python3.13] scripts/check_install.sh WHEEL_OR_URL
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${PYTHON:-python3}" -m venv "$scratch/env"
"$scratch/env/bin/python" -m pip install --quiet "$1"
cp -r "$(dirname "$0")/../tests" "$scratch"
cd "$scratch"
export AAF_HOME="$scratch/home" QT_QPA_PLATFORM="${QT_QPA_PLATFORM:-offscreen}"
env/bin/aaf explore "Water the plants in the garden" --top 1
env/bin/python -m tests.installed
