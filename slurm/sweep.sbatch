#!/usr/bin/env bash
#SBATCH --job-name=qneuron-sweep
#SBATCH --output=qneuron-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue

# Runs one shard of a capacity sweep as a task of a Slurm job array.
#
#   sbatch --array=0-15 --cpus-per-task=8 sweep.sbatch DIRECTORY 16 measure sine --lambda 1:8 --seed 1
#   qneuron capacity merge DIRECTORY/shard-*.jsonl
#
# The number of shards is an argument, not the size of the array, so that
# --array=3,7 can later run or resume just those two. DIRECTORY must be on a file
# system that all nodes share. Set QNEURON if the program is not on the PATH.
set -euo pipefail

if (($# < 3)) || [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
  echo "usage: sbatch --array=0-LAST sweep.sbatch DIRECTORY SHARDS measure|compare ARGUMENTS... --seed SEED" >&2
  exit 2
fi
directory=$1 shards=$2
shift 2

# Not every cluster confines a task to the cores that it was given.
export GOMAXPROCS=${SLURM_CPUS_ON_NODE:-1}
mkdir -p -- "$directory"
exec "${QNEURON:-qneuron}" capacity "$@" \
  --shard "$SLURM_ARRAY_TASK_ID/$shards" --checkpoint "$directory/shard-$SLURM_ARRAY_TASK_ID.jsonl"
