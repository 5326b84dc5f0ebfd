#!/bin/bash
#BSUB -J cairn-8
#BSUB -o cairn-%J.log
#BSUB -n 8
#BSUB -R "span[ptile=4] affinity[core(1)]"
#BSUB -gpu "num=4:mode=shared:j_exclusive=yes"
#BSUB -W 00:10
#BSUB -x

export OMP_NUM_THREADS=1
# Open MPI would bind all of a rank's threads to one core. Versions 4 and 5 each have their own variable.
if ((OMP_NUM_THREADS > 1)); then
  export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
fi

# Each rank takes a GPU by its rank within the node, so all of a node's GPUs stay visible to it.
launch() { mpirun -np 8 "$@"; }

launch cairn solve --problem laplace -n 256 --device gpu --json laplace.json
