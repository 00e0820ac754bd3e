"""Hold a corpus's files to their checksums in project.yml.

Usage: python scripts/check_assets.py DATA_FOLDER CORPUS...

`spacy project assets` exits with 0 after a failed download, and never replaces a bad file.
"""

import gzip
import hashlib
import sys
from pathlib import Path

import srsly


def main(folder: str, *corpora: str) -> None:
    """Exit with a message at the first file that is missing or has the wrong checksum."""
    for asset in srsly.read_yaml("project.yml")["assets"]:
        name = asset["dest"].removeprefix("${vars.data}/")
        path = Path(folder, name)
        if not name.startswith(corpora):
            continue
        packed = Path(f"{path}.gz")
        if not (path.is_file() or packed.is_file()):
            sys.exit(
                f"{path} is missing. Run `spacy project assets`, or name the folder that has "
                f"{name} with --vars.data."
            )
        content = path.read_bytes() if path.is_file() else gzip.decompress(packed.read_bytes())
        if hashlib.md5(content).hexdigest() != asset["checksum"]:
            sys.exit(f"{path} has the wrong checksum. Delete it and run `spacy project assets`.")


if __name__ == "__main__":
    main(*sys.argv[1:])
