"""Benchpark's experiment: one rank per GPU or per core, with weak scaling if that is asked for."""

from benchpark.directives import variant
from benchpark.experiment import Experiment
from benchpark.programming_model import ProgrammingModel, ProgrammingModelType
from benchpark.scaling import Scaling, ScalingMode


def multiplied(var, itr, dim, scaling_factor):
    return var.val(dim) * scaling_factor


def unchanged(var, itr, dim, scaling_factor):
    return var.val(dim)


class Cairn(
    Experiment,
    ProgrammingModel(ProgrammingModelType.Mpionly, ProgrammingModelType.Cuda),
    Scaling(ScalingMode.Weak),
):
    variant("workload", default="problem1", values=("problem1", "problem2"), description="AMG2023's problem")
    variant("version", default="main", description="Cairn's version")

    def compute_applications_section(self):
        on_gpus = self.spec.satisfies("+cuda")
        side = 200 if on_gpus and not self.spec.satisfies("exec_mode=test") else 64
        self.add_experiment_variable("rank_grid", dict.fromkeys(("px", "py", "pz"), 2), True)
        self.add_experiment_variable("points_per_rank", dict.fromkeys(("nx", "ny", "nz"), side), True)
        self.register_scaling_config(
            {ScalingMode.Weak: {"rank_grid": multiplied, "points_per_rank": unchanged}}
        )

        ranks, points = "{px}*{py}*{pz}", "{nx}*{ny}*{nz}"
        self.set_required_variables(
            n_resources=ranks, process_problem_size=points, total_problem_size=f"{ranks}*{points}"
        )
        self.add_experiment_variable("n_gpus" if on_gpus else "n_ranks", "{n_resources}", True)
        # A job that was given GPUs and cannot use them should fail, and not time the CPU.
        self.add_experiment_variable("device", "gpu" if on_gpus else "cpu", False)

    def compute_package_section(self):
        self.add_package_spec(self.name, [f"cairn{self.determine_version()} +amg "])
