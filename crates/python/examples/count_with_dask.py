"""Counts the objects in many pictures on a Dask cluster, and prints a line of JSON for each picture.

Every worker needs the alcon wheel, and must see the pictures under the same paths. If a worker is lost, Dask gives its
pictures to the others.
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, as_completed

import alcon


def count(picture: str) -> dict[str, Any]:
    """A bad picture is a result too, so that it does not stop the others."""
    try:
        found = alcon.detect(picture)
    except (OSError, ValueError) as error:
        return {"image": picture, "objects": [], "error": str(error)}
    return {"image": picture, "seconds": found.seconds, "objects": [it.to_dict() for it in found]}


def count_all(client: Client, pictures: Iterable[str]) -> Iterator[dict[str, Any]]:
    """Gives each picture's result once, in the order in which they finish."""
    pending = {client.submit(count, picture, pure=False): picture for picture in pictures}
    for future in as_completed(pending):
        picture = pending.pop(future)
        try:
            yield future.result()
        except KilledWorker as error:
            yield {"image": picture, "objects": [], "error": str(error)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="+", type=Path)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="default: a new cluster on this machine")
    args = parser.parse_args()
    with Client(args.scheduler) if args.scheduler else Client(dashboard_address=None) as client:
        for record in count_all(client, (str(picture.absolute()) for picture in args.pictures)):
            print(json.dumps(record), flush=True)


if __name__ == "__main__":
    main()
