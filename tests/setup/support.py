"""A project to set up."""

from pathlib import Path

ROOT = Path(__file__).parents[2]
ACTION = "acme/upgrader@" + "1" * 40
BOT, CHECK = ".github/workflows/upgrader.yml", ".github/workflows/upgrader-check.yml"

PROJECT = {
    "Dockerfile": "FROM nvidia/cuda:11.8.0-devel-ubuntu22.04\nENV PATH=/usr/local/cuda-11.8/bin\n",
    "Jenkinsfile": "pipeline {}\n",
    ".github/workflows/build.yml": """
        name: 'C++ isn''t ✓'
        on: [pull_request]
        jobs:
          build:
            runs-on: ubuntu-20.04
            steps:
              - uses: actions/checkout@v2
    """,
    ".github/workflows/nightly.yml": "name: Nightly\non: workflow_dispatch\njobs: {}\n",
}
