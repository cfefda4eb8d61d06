"""Checks the licence of each locked runtime package, OCR included. `make licences` runs it.

Usage: check_licences.py LOCK FOLDER, where the folder has the lock's packages installed.
"""

import re
import sys
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# fmt: off
PERMISSIVE = {
    "0BSD", "Apache-2.0", "BSD", "BSD-2-Clause", "BSD-3-Clause", "CC0-1.0", "CNRI-Python", "ISC", "MIT",
    "MIT-0", "MIT-CMU", "PSF-2.0", "Unlicense", "Zlib", "ZPL-2.1",
}
# fmt: on
WEAK_COPYLEFT = {"LGPL-2.0-or-later", "LGPL-3.0-only", "MPL-2.0"}

SPELLINGS = {
    "Apache 2.0": "Apache-2.0",
    "Apache License, Version 2.0": "Apache-2.0",
    "Apache Software License": "Apache-2.0",
    "BSD License": "BSD",
    "GNU Lesser General Public License v2 or later (LGPLv2+)": "LGPL-2.0-or-later",
    "GNU Lesser General Public License v3 (LGPLv3)": "LGPL-3.0-only",
    "MIT License": "MIT",
    "Mozilla Public License 2.0 (MPL 2.0)": "MPL-2.0",
    "Python Software Foundation License": "PSF-2.0",
    "The Unlicense (Unlicense)": "Unlicense",
    # pypdfium2's wheel lists the licences of what PDFium bundles.
    "BSD-3-Clause, Apache-2.0, dependency licenses": "BSD-3-Clause AND Apache-2.0",
}


def licences_of(package: Distribution) -> set[str]:
    """Each licence that it names. Even of alternatives, all must be acceptable."""
    about = package.metadata
    classifiers = [each for each in about.get_all("Classifier", []) if each.startswith("License ::")]
    named = (
        about.get_all("License-Expression")
        or [each.rpartition(" :: ")[2] for each in classifiers if each != "License :: OSI Approved"]
        or about.get_all("License", [])
    )
    # The free-text field is too untidy to require anything of, but it may give a copyleft away.
    named += re.findall(r"\A\s*(A?GPL\S*)", "".join(about.get_all("License", [])))
    expressions = (SPELLINGS.get(line := name.strip().partition("\n")[0], line) for name in named)
    return {part.strip("() ") for each in expressions for part in re.split(" AND | OR ", each)} or {"unknown"}


def main(lock: str, folder: str) -> int:
    installed = {canonicalize_name(each.name): each for each in distributions(path=[folder])}
    faults = checked = 0
    for locked in map(Requirement, re.findall(r"^\w[^\\\n]*", Path(lock).read_text(), re.MULTILINE)):
        if locked.marker and not locked.marker.evaluate():
            print(f"skip  {locked}")
            continue
        checked += 1
        package = installed.get(canonicalize_name(locked.name))
        licences = licences_of(package) if package else {"not installed"}
        if refused := licences - PERMISSIVE - WEAK_COPYLEFT:
            faults += 1
            print(f"FAIL  {locked.name}: {', '.join(sorted(refused))}")
        elif weak := licences & WEAK_COPYLEFT:
            print(f"weak  {locked.name}: {', '.join(sorted(weak))}")
    print(f"{checked} packages, {faults} refused.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
