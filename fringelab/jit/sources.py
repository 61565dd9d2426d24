"""Whose code a file holds: the package's, a library's or the user's."""

import os
import site
import sysconfig
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
OURS = f"{PACKAGE}{os.sep}"
INSTALLED = OURS, sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()
