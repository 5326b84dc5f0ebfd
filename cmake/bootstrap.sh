# shellcheck shell=bash
# What ./run, ./check and .ci/run share: installing packages, configuring and building in build/.
#
#   CAIRN_CMAKE_ARGS            further arguments for CMake, such as -DHYPRE_ROOT=/opt/hypre
#   CUDAARCHS                   GPU architectures; by default those of this machine's GPUs
#   CMAKE_BUILD_PARALLEL_LEVEL  compilers at a time; by default one per core, up to 16

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

needed_packages=(g++ cmake ninja-build libopenmpi-dev openmpi-bin libfmt-dev libeigen3-dev libcli11-dev
  nlohmann-json3-dev zlib1g-dev libgtest-dev libgmock-dev python3)
# Without these there is no hypre to compare with, no plots and no test of installing.
optional_packages=(libhypre-dev python3-matplotlib git pkg-config gfortran)

say() { printf 'cairn: %s\n' "$*" >&2; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# On a cluster, sudo would ask for a password and then report the attempt.
may_install() {
  command -v apt-get >/dev/null || return 1
  ((EUID == 0)) || [[ " $(id -nG) " =~ \ (sudo|admin|wheel)\  ]] || sudo -n true 2>/dev/null
}

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  may_install || return 1
  say "installing ${missing[*]}"
  as_root apt-get update -qq >&2 || say "apt-get update failed; using the package lists at hand"
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

gpu_architectures() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null | grep -E '^[0-9]+\.[0-9]$' |
    tr -d . | sort -u | paste -sd ';'
}

# Writes CMake's output to build/configure.log. A failed first attempt leaves no cache behind.
try_configure() (
  local extra architectures
  read -ra extra <<<"${CAIRN_CMAKE_ARGS:-}"
  mkdir -p "$build"
  if [[ ! -f $build/CMakeCache.txt ]]; then
    trap '(($? == 0)) || rm -rf "$build/CMakeCache.txt" "$build/CMakeFiles"' EXIT
    if command -v ninja >/dev/null; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
    if architectures=$(gpu_architectures); then export CUDAARCHS=${CUDAARCHS:-$architectures}; fi
  fi
  cmake -S "$root" -B "$build" "$@" "${extra[@]}" >"$build/configure.log" 2>&1
)

nvcc_failed() { [[ $(grep -e '-- Trying nvcc' "$build/configure.log" | tail -n 1) == *CAIRN_CUDA=OFF* ]]; }

give_up() {
  cat "$build/configure.log" >&2
  if nvcc_failed; then
    say "nvcc is there, but cannot build Cairn; its message is above. Do one of these:"
    say "  load CUDA 12 or later (only CUDA 12 builds for a V100), or name other GPUs in CUDAARCHS;"
    say "  name a compiler that this nvcc supports in CUDAHOSTCXX;"
    say "  build for the CPU only, with CAIRN_CMAKE_ARGS=-DCAIRN_CUDA=OFF"
  elif ! grep -q 'Cairn cannot find:' "$build/configure.log"; then
    say "cannot configure. On a cluster, load the modules for CMake, a C++ compiler and MPI."
    say "On Debian and Ubuntu, install: ${needed_packages[*]}"
  fi
  exit 2
}

# Whether CMake succeeds is the test of what is there, so tools from modules, Spack or conda count
# and nothing is installed beside them.
configure() {
  say "configuring in $build"
  if ! try_configure "$@"; then
    if nvcc_failed || ! install_packages "${needed_packages[@]}"; then give_up; fi
    install_packages "${optional_packages[@]}" || say "going on without ${optional_packages[*]}"
    try_configure "$@" || give_up
  fi
  if ! grep -q -e '-- Trying nvcc' "$build/configure.log"; then
    say "building for the CPU only; for GPUs, put nvcc on the path and remove $build"
  fi
}

compile() {
  local cores
  cores=$(getconf _NPROCESSORS_ONLN)
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 16 ? cores : 16))}" >&2 || exit 2
}

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
