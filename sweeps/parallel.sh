#!/usr/bin/env bash
# Spreads a sweep over GNU parallel: sweeps/parallel.sh FILE DIR [SHARDS]
# For other machines that share this file system, set PARALLEL='--sshlogin one,two --workdir .'.
set -euo pipefail
file=$1 folder=$2 shards=${3:-$(nproc)}

seq "$shards" | parallel --quote --line-buffer --halt never \
    nerode sweep "$file" --out "$folder" --shard "{}/$shards" --threads 1
nerode report "$folder"
