#!/bin/bash
# With more ranks than cores, iterations and memory mean something and times do not.
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

export OMP_NUM_THREADS=1
# Open MPI would bind all of a rank's threads to one core. Versions 4 and 5 each have their own variable.
if ((OMP_NUM_THREADS > 1)); then
  export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
fi

# Each rank takes a GPU by its rank within the node, so all of a node's GPUs stay visible to it.
launch() { mpirun -np 2 "$@"; }

launch cairn solve --problem laplace -n 64 --json laplace.json
