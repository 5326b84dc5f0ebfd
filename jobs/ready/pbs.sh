#!/bin/bash
#PBS -N cairn-8
#PBS -o cairn.log
#PBS -j oe
#PBS -S /bin/bash
#PBS -V
#PBS -l select=2:ncpus=4:mpiprocs=4:ompthreads=1:ngpus=4
#PBS -l place=scatter:exclhost
#PBS -l walltime=00:10:00

export OMP_NUM_THREADS=1
# Open MPI would bind all of a rank's threads to one core. Versions 4 and 5 each have their own variable.
if ((OMP_NUM_THREADS > 1)); then
  export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
fi

# Each rank takes a GPU by its rank within the node, so all of a node's GPUs stay visible to it.
launch() { mpiexec -n 8 "$@"; }

cd "$PBS_O_WORKDIR" || exit 2
launch cairn solve --problem laplace -n 256 --device gpu --json laplace.json
