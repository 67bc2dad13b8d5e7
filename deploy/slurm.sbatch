#!/bin/bash
# A sweep on a Ray cluster that lives as long as this job. Submit it from the checkout:
#   MLFLOW_TRACKING_URI=http://HOST:5000 sbatch deploy/slurm.sbatch run name=night app=shop
#   MLFLOW_TRACKING_URI=http://HOST:5000 sbatch --nodes=1 deploy/slurm.sbatch resume night
#SBATCH --nodes=4 --ntasks-per-node=1 --cpus-per-task=16 --exclusive --time=12:00:00
#SBATCH --signal=B:TERM@120
set -eu

RAY_AUTH_TOKEN=$(od -An -N32 -tx1 /dev/urandom | tr -d ' \n')
RAY_HEAD=$(hostname -i | cut -d ' ' -f 1):6379
export RAY_AUTH_MODE=token RAY_AUTH_TOKEN RAY_HEAD WORKER_CPUS=$SLURM_CPUS_PER_TASK

# The head and the launcher get the first node, or one of its CPUs if it is the only one.
workers=$((SLURM_JOB_NUM_NODES - 1))
where=(--exclude="$SLURMD_NODENAME")
if [ "$workers" = 0 ]; then
    workers=1 where=(--overlap) WORKER_CPUS=$((WORKER_CPUS > 1 ? WORKER_CPUS - 1 : 1))
fi

# Without cgroups, Slurm would leave the head running after the job.
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
deploy/entrypoint.sh head --include-dashboard=false &
timeout 120 sh -c 'until deploy/entrypoint.sh healthy worker; do sleep 2; done'
# Since Slurm 22.05, srun does not inherit --cpus-per-task, and would bind a worker to one CPU.
srun --nodes="$workers" --ntasks="$workers" --cpus-per-task="$SLURM_CPUS_PER_TASK" "${where[@]}" \
    deploy/entrypoint.sh worker &
# The variable keeps Ray from looking up its route to a public DNS server.
RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=0 timeout 120 \
    sh -c 'until ray status --address="$RAY_HEAD" | grep -q browser; do sleep 2; done'

guisweep "$@" cluster.address="$RAY_HEAD" &
launcher=$!
# On the signal before the time limit, guisweep closes its runs while Ray is still there.
trap 'kill "$launcher"; wait "$launcher"; exit' TERM
wait "$launcher"
