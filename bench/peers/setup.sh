#!/usr/bin/env bash
# Installs the peers into this folder. PyTorch needs micromamba.
set -euo pipefail
cd "$(dirname "$0")"

npm ci --ignore-scripts
micromamba create --yes --prefix ./python --channel conda-forge \
  pytorch-cpu stable-baselines3 gymnasium safetensors scikit-learn
