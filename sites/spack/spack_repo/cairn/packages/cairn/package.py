from pathlib import Path

from spack.package import conflicts, depends_on, run_after, symlink, variant, version
from spack_repo.builtin.build_systems.cmake import CMakePackage
from spack_repo.builtin.build_systems.cuda import CudaPackage


class Cairn(CMakePackage, CudaPackage):
    """Algebraic multigrid for GPU clusters: a solver library, and the programs cairn, amg2006 and amg2023."""

    # The clone that holds this file. Link to the file's folder, and do not copy it.
    git = Path(__file__).resolve().parents[6].as_uri()

    version("main", branch="main")

    variant("amg", default=False, description="Install amg2023 under AMG2023's own name, amg, as well")
    variant("hypre", default=False, description="Build the hypre adapter, and compare with hypre")
    variant("petsc", default=False, description="Build the PETSc plug-in")
    variant("fortran", default=False, description="Build the Fortran module")
    variant("plots", default=False, description="Let cairn-study draw plots")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.22:", type="build")
    depends_on("mpi")
    depends_on("fmt@9: +pic")
    depends_on("eigen@3.4:", type="build")
    depends_on("cli11@2.1:", type="build")
    depends_on("nlohmann-json@3.11:", type="build")
    depends_on("zlib-api")
    depends_on("python@3.9:", type=("build", "run"))
    depends_on("py-matplotlib", type=("build", "run"), when="+plots")
    depends_on("cuda@12.4:", when="+cuda")
    depends_on("hypre@2.26: +mpi ~complex", when="+hypre")
    depends_on("petsc@3.18: +mpi +double ~complex", when="+petsc")
    depends_on("pkgconfig", type="build", when="+petsc")

    conflicts("%gcc@:10", msg="Cairn needs GCC 11 or later")
    conflicts("%clang@:13", msg="Cairn needs Clang 14 or later")
    conflicts("cuda_arch=none", when="+cuda", msg="name the GPU, such as cuda_arch=90")

    def cmake_args(self):
        spec = self.spec
        arguments = [
            self.define_from_variant("CAIRN_CUDA", "cuda"),
            self.define("CAIRN_TESTS", False),
            self.define("MPI_C_COMPILER", spec["mpi"].mpicc),
            self.define("MPI_CXX_COMPILER", spec["mpi"].mpicxx),
            self.define("CAIRN_STUDY_PYTHON", spec["python"].command.path),
            # Otherwise CMake takes what it finds on the system.
            self.define("CMAKE_DISABLE_FIND_PACKAGE_HYPRE", spec.satisfies("~hypre")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_CairnPETSc", spec.satisfies("~petsc")),
            self.define("CMAKE_DISABLE_FIND_PACKAGE_AMGX", True),
        ]
        if spec.satisfies("+cuda"):
            arguments.append(self.define("CMAKE_CUDA_ARCHITECTURES", spec.variants["cuda_arch"].value))
        if spec.satisfies("+hypre"):
            arguments.append(self.define("HYPRE_ROOT", spec["hypre"].prefix))
        if spec.satisfies("~fortran"):
            arguments.append(self.define("CMAKE_Fortran_COMPILER", "NOTFOUND"))
        return arguments

    @run_after("install", when="+amg")
    def link_amg(self):
        symlink("amg2023", self.prefix.bin.amg)
