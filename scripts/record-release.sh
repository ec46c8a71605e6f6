#!/usr/bin/env bash
# Records what a release stores and offers, for tests/promises: record-release.sh COMMIT [PYTHON]
set -euo pipefail
cd "$(dirname "$0")/.."
commit=$(git rev-parse --short=7 "$1^{commit}")
python=${2:-$PWD/.venv/bin/python}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

mkdir "$scratch/source" "$scratch/work" "$scratch/kept"
git archive "$commit" | tar -x -C "$scratch/source"
# The release's own code and scripted servers, driven by today's recorder.
rm -rf "$scratch/source/tests/promises"
mkdir "$scratch/source/tests/promises"
cp tests/promises/*.py "$scratch/source/tests/promises"
(
    cd "$scratch/work"
    # No key or setting of the person who runs this may reach the recording.
    env -i HOME="$HOME" HF_HUB_OFFLINE=1 PYTHONPATH="$scratch/source" FINAGENT_HOME="$scratch/home" FINAGENT_MODEL=none \
        "$python" -m tests.promises.recording "$scratch/source" "$scratch/kept"
)
mkdir -p tests/promises/releases
rm -rf "tests/promises/releases/$commit"
mv "$scratch/kept" "tests/promises/releases/$commit"
echo "Recorded tests/promises/releases/$commit."
