"""Small projects for the command line."""

OLD = "FROM nvidia/cuda:11.8.0-devel-ubuntu22.04\n"
NEW = "FROM nvidia/cuda:12.4.1-devel-ubuntu22.04\n"
INLINE = "cuda@12.4.1"
UPGRADE = "upgrade: {cuda: 12.4.1}\n"
RULE = ".github/upgrades/cuda.yml"
