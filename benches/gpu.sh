#!/usr/bin/env bash
# Checks and times a device: benches/gpu.sh [cuda|metal|cpu]
# It needs a `python` that has PyTorch for that device. With cpu, the GPU's code runs on the CPU.
set -euo pipefail
cd "$(dirname "$0")/.."
device=${1:-cuda}
features=()
if [ "$device" != cpu ]; then
    features=(--features "$device")
    export NERODE_GPU=1
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cargo build --release --quiet "${features[@]}"
nerode() { target/release/nerode "$@"; }

echo "## Values and gradients, against the CPU's kernels"
cargo test --release --quiet "${features[@]}" --lib train::fused

echo "## Tomita 1-7 as one population"
time nerode run tomita --seeds "${SEEDS:-10}" --population --device "$device" --out "$scratch"

echo "## A Transformer, tested on the CPU"
time nerode train add --positions coupled --length 1..10 --steps "${STEPS:-20000}" --device "$device" --out "$scratch/add"
nerode lengths "$scratch/add" --at 10,20,30

echo "## Steps, beside PyTorch"
python benches/large_steps.py "$device"
