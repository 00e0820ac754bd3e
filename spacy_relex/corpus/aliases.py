"""A table of the other names that entities go by."""

from pathlib import Path

from ..facts.names import name_key
from ..util.errors import RelexError
from .tables import read_table

COLUMNS = {"name": ["name", "entity"], "alias": ["alias", "aliases"]}


def read_aliases(path: Path) -> dict[str, str]:
    """The name for each alias in a table. A cell of the column `alias` may part several by `|`."""
    names: dict[str, str] = {}
    owners: dict[str, str] = {}
    for place, row in read_table(path, COLUMNS, required=list(COLUMNS)):
        if not (name := " ".join(row["name"].split())):
            raise RelexError(f"{place}: the row has no name.")
        aliases = [" ".join(each.split()) for each in row["alias"].split("|") if each.strip()]
        for alias in [name, *aliases] if aliases else []:
            owner = owners.setdefault(name_key(alias, ""), name)
            if name_key(owner, "") != name_key(name, ""):
                raise RelexError(
                    f"{place}: {alias!r} stands for {name!r} here, and for {owner!r} above."
                )
            names[alias] = owner
    return names
