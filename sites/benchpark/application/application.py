"""How Ramble runs Cairn on AMG2023's two problems, and what it reads from the output."""

from ramble.appkit import (
    ExecutableApplication,
    executable,
    figure_of_merit,
    success_criteria,
    workload,
    workload_variable,
)

LOG = "{experiment_run_dir}/{experiment_name}.out"
NUMBER = r"(?P<value>[0-9.]+(e[+-][0-9]+)?)"
COMMAND = "amg -P {px} {py} {pz} -n {nx} {ny} {nz} -device {device} -problem "
WORKLOADS = ["problem1", "problem2"]
VARIABLES = {
    "px": ("2", "Ranks in x"),
    "py": ("2", "Ranks in y"),
    "pz": ("2", "Ranks in z"),
    "nx": ("200", "Points per rank in x"),
    "ny": ("200", "Points per rank in y"),
    "nz": ("200", "Points per rank in z"),
    "device": ("auto", "Where to solve: auto, cpu or gpu"),
}
# Ramble matches each pattern at the start of a line.
FIGURES = {
    "Figure of Merit (FOM)": r"Figure of Merit \(FOM\): .* ",
    "Setup FOM": r"FOM_Setup: .* ",
    "Solve FOM": r"FOM_Solve: .* ",
    "Iterations": r"Iterations = ",
    "Relative residual": r"Final Relative Residual Norm = ",
}


class Cairn(ExecutableApplication):
    """Cairn on the problems of AMG2023. Its figures are not official AMG2023 results."""

    name = "cairn"
    tags = ["solver", "sparse-linear-algebra", "multi-node", "mpi", "cuda"]

    executable("gmres", COMMAND + "1", use_mpi=True)
    executable("pcg", COMMAND + "2", use_mpi=True)
    workload("problem1", executables=["gmres"])
    workload("problem2", executables=["pcg"])

    for _variable, (_default, _meaning) in VARIABLES.items():
        workload_variable(_variable, default=_default, description=_meaning, workloads=WORKLOADS)
    for _figure, _label in FIGURES.items():
        figure_of_merit(_figure, log_file=LOG, fom_regex=_label + NUMBER, group_name="value", units="")

    # Benchpark also checks the exit status, which is 0 only if the solve converged.
    success_criteria("finished", mode="string", match=r"Figure of Merit \(FOM\)", file=LOG)
