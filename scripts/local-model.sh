#!/usr/bin/env bash
# Sets up SmolLM2-1.7B in Ollama as `smol17`: the weak model that docs/evals.md is measured on.
# It downloads 3.4 GB from Hugging Face, once. Run it with `make local-model`, which supplies python.
set -euo pipefail

name=smol17
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
folder=${FINAGENT_LOCAL_MODEL:-${XDG_CACHE_HOME:-$HOME/.cache}/finagent-local-model}
mkdir -p "$folder"
cd "$folder"
PATH=$PATH:$folder/env/bin

if ! command -v ollama >/dev/null; then
    installer=$(command -v micromamba || command -v mamba || command -v conda) || {
        echo "Ollama is not installed. Get it from https://ollama.com, or install micromamba, and run this again." >&2
        exit 1
    }
    echo "Installing Ollama's CPU build from conda-forge into $folder/env"
    "$installer" create --quiet --yes --prefix "$folder/env" --channel conda-forge 'ollama=*=cpu*'
fi

if ! ollama list >/dev/null 2>&1; then
    OLLAMA_NO_CLOUD=1 nohup ollama serve >serve.log 2>&1 &
    echo "Started Ollama. Stop it with: kill $!"
    for _ in $(seq 30); do
        ollama list >/dev/null 2>&1 && break
        sleep 1
    done
    ollama list >/dev/null 2>&1 || {
        echo "Ollama did not start. $folder/serve.log says why." >&2
        exit 1
    }
fi

if ! ollama show "$name" >/dev/null 2>&1; then
    python - <<'PYTHON'
from huggingface_hub import snapshot_download

snapshot_download(
    "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    local_dir="weights",
    allow_patterns=["*.json", "model.safetensors", "merges.txt"],
    ignore_patterns=["*/*"],
)
PYTHON
    cp "$here/Modelfile" .
    ollama create "$name" --quantize q4_K_M --file Modelfile
    rm -r weights
fi

echo "Ready. Try: finagent ask --demo --no-direct --model ollama:$name 'What is Apple trading at?'"
