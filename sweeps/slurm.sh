#!/usr/bin/env bash
# Spreads a sweep over a Slurm job array: sbatch sweeps/slurm.sh FILE DIR
# Submit it again after a time limit or a lost node, and only what is missing runs.
#SBATCH --job-name=nerode-sweep
#SBATCH --array=1-16
#SBATCH --cpus-per-task=1
#SBATCH --mem=2G
#SBATCH --time=02:00:00
#SBATCH --requeue
set -euo pipefail

exec nerode sweep "$1" --out "$2" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --threads "$SLURM_CPUS_PER_TASK"
