#!/bin/bash
#flux: --job-name=cairn-8
#flux: --output=cairn-{{id}}.log
#flux: --nodes=2
#flux: --nslots=2
#flux: --cores-per-slot=4
#flux: --gpus-per-slot=4
#flux: --time-limit=10m
#flux: --exclusive

export OMP_NUM_THREADS=1
# Open MPI would bind all of a rank's threads to one core. Versions 4 and 5 each have their own variable.
if ((OMP_NUM_THREADS > 1)); then
  export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
fi

# Each rank takes a GPU by its rank within the node, so all of a node's GPUs stay visible to it.
launch() { flux run --nodes=2 --ntasks=8 --cores-per-task=1 --exclusive -o cpu-affinity=per-task "$@"; }

launch cairn solve --problem laplace -n 256 --device gpu --json laplace.json
