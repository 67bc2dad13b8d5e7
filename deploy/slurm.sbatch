#!/bin/bash
# A sweep on a Ray cluster that lives as long as this job. Submit it from the checkout:
#   MLFLOW_TRACKING_URI=http://HOST:5000 sbatch deploy/slurm.sbatch run name=night app=shop
#   MLFLOW_TRACKING_URI=http://HOST:5000 sbatch deploy/slurm.sbatch resume night
#SBATCH --nodes=4 --ntasks-per-node=1 --cpus-per-task=16 --exclusive --time=12:00:00
#SBATCH --signal=B:TERM@120
set -eu

RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
RAY_HEAD=$(hostname -i | cut -d ' ' -f 1):6379
export RAY_AUTH_MODE=token RAY_AUTH_TOKEN RAY_HEAD WORKER_CPUS=$SLURM_CPUS_PER_TASK

deploy/entrypoint.sh head --include-dashboard=false &
timeout 120 sh -c 'until deploy/entrypoint.sh healthy worker; do sleep 2; done'
# The first node is left to the head and the launcher.
srun --nodes=$((SLURM_JOB_NUM_NODES - 1)) --ntasks=$((SLURM_JOB_NUM_NODES - 1)) \
    --exclude="$SLURMD_NODENAME" deploy/entrypoint.sh worker &
timeout 120 sh -c 'until ray status --address="$RAY_HEAD" | grep -q browser; do sleep 2; done'

# With exec, the signal before the time limit reaches guisweep, which then closes its runs.
exec guisweep "$@" cluster.address="$RAY_HEAD"
