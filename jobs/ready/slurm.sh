#!/bin/bash
#SBATCH --job-name=cairn-8
#SBATCH --output=cairn-%j.log
#SBATCH --nodes=2
#SBATCH --ntasks=8
#SBATCH --ntasks-per-node=4
#SBATCH --cpus-per-task=1
#SBATCH --gpus-per-node=4
#SBATCH --time=10
#SBATCH --exclusive
#SBATCH --mem=0

export OMP_NUM_THREADS=1
# Open MPI would bind all of a rank's threads to one core. Versions 4 and 5 each have their own variable.
if ((OMP_NUM_THREADS > 1)); then
  export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
fi

# Each rank takes a GPU by its rank within the node, so all of a node's GPUs stay visible to it.
launch() { srun --cpus-per-task=1 --kill-on-bad-exit=1 "$@"; }

launch cairn solve --problem laplace -n 256 --device gpu --json laplace.json
