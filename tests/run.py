"""Set up .venv and run the tests: python tests/run.py [pytest options]"""

import runpy
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent

if __name__ == "__main__":
    python = runpy.run_path(str(CHECKOUT / "requirements/install.py"))["install"]("dev")
    # The bot's tests are slow and stand together, so an idle worker must take some over.
    options = ["--quiet", "--numprocesses=auto", "--dist=worksteal"]
    command = [python, "-m", "pytest", *options, *sys.argv[1:]]
    sys.exit(subprocess.run(command, cwd=CHECKOUT, check=False).returncode)
