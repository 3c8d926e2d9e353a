"""Make .venv with upgrader and pinned requirements: python requirements/install.py [dev]

UPGRADER_VENV names another folder for it.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent


def install(requirements: str) -> Path:
    """Gives the environment's Python. A second call finds everything in place."""
    if sys.version_info < (3, 15):  # noqa: UP036 (an older Python may be running this)
        sys.exit(f"upgrader needs Python 3.15 or later, and this is {sys.version.split()[0]}.")
    folder = Path(os.environ.get("UPGRADER_VENV") or CHECKOUT / ".venv").absolute()
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    pins = CHECKOUT / "requirements" / f"{requirements}.txt"
    installed = folder / f"installed-{pins.name}"
    if not (python.exists() and installed.exists() and installed.read_bytes() == pins.read_bytes()):
        print(f"Installing upgrader into {folder} ...", flush=True)
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        pip = [python, "-m", "pip", "--disable-pip-version-check"]
        add = [*pip, "install", "--quiet", "--no-deps"]
        # Left to resolve, an old pip looks for the newest release of a requirement that has an
        # extra, such as pyjwt[crypto], and then refuses it as unpinned. Building from source would
        # fetch unpinned build tools.
        subprocess.run([*add, "--require-hashes", "--only-binary=:all:", "-r", pins], check=True)
        subprocess.run([*add, "--no-index", "--no-build-isolation", "-e", CHECKOUT], check=True)
        subprocess.run([*pip, "check"], check=True)  # the pins lack nothing
        installed.write_bytes(pins.read_bytes())
    return python


if __name__ == "__main__":
    install(sys.argv[1] if sys.argv[1:] else "runtime")
