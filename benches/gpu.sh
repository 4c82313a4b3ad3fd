#!/usr/bin/env bash
# Checks and times a device: benches/gpu.sh [cuda|metal|cpu] [FOLDER]
#
# It needs a `python` that has PyTorch for that device. With cpu, candle's side runs on the CPU.
# On a machine without Rust, FOLDER holds what benches/build.sh made on another.
set -euo pipefail
device=${1:-cuda} scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
[ $# -ge 2 ] || "$(dirname "$0")/build.sh" "$device" "$scratch"
programs=$(cd "${2:-$scratch}" && pwd)
cd "$(dirname "$0")/.."
export NERODE=$programs/nerode NERODE_BENCH=$programs/kernel
[ "$device" = cpu ] || export NERODE_GPU=1

echo "## Values and gradients, against the CPU's kernels and PyTorch's records"
"$programs/tests" --quiet backend::cuda backend::fused pretrained

if [ "$device" = cuda ] && command -v compute-sanitizer > /dev/null; then
    echo "## Our kernels, under the memory checker"
    compute-sanitizer --error-exitcode 1 "$programs/tests" --quiet match_the_cpu
fi

echo "## Tomita 1-7, on CUDA as one population"
time "$NERODE" run tomita --seeds "${SEEDS:-10}" --require-proof --device "$device" --out "$scratch/out"

echo "## A Transformer, tested on the CPU"
time "$NERODE" train add --positions coupled --length 1..10 --steps "${STEPS:-20000}" --device "$device" --out "$scratch/add"
"$NERODE" lengths "$scratch/add" --at 10,20,30

echo "## Steps, beside PyTorch"
python benches/large_steps.py "$device"
