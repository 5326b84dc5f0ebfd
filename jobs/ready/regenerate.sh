#!/usr/bin/env bash
# Writes the ready scripts from the templates: regenerate.sh CAIRN-STUDY [FOLDER]
set -euo pipefail
folder=${2:-$(dirname "$0")}
solve=(--cairn cairn -- solve --problem laplace)

for scheduler in slurm pbs lsf flux; do
  "$1" script --scheduler $scheduler --ranks 8 --gpus-per-node 4 --minutes 10 \
    "${solve[@]}" -n 256 --device gpu --json laplace.json >"$folder/$scheduler.sh"
done
"$1" script --ranks 2 "${solve[@]}" -n 64 --json laplace.json >"$folder/local.sh"
