#!/bin/sh
# Runs `voxcast batch` as a Slurm job array, one shard a task. Flags of sbatch override the lines below.
#   sbatch --gpus=1 batch.sbatch frames --out voxels -- voxelize --size 0.1
# Submit it again to finish what failed or ran out of time. $VOXCAST names the program if it is not on PATH.
#SBATCH --job-name=voxcast
#SBATCH --array=0-7
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --mem=8G
#SBATCH --time=01:00:00
#SBATCH --output=voxcast-%A_%a.log
#SBATCH --open-mode=append
#SBATCH --requeue
set -eu

# Not every cluster confines a job to the cores and GPUs that it asked for.
export GOMAXPROCS="$SLURM_CPUS_ON_NODE"
[ -n "${SLURM_JOB_GPUS-}" ] || export VOXCAST_DEVICE="${VOXCAST_DEVICE:-cpu}"

exec "${VOXCAST:-voxcast}" batch "$@"
