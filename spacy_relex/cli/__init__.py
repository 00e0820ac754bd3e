"""The `spacy-relex` command. Each subcommand is a thin layer over a function of the package."""

import sys
from collections.abc import Callable
from functools import wraps

import typer

from ..util.errors import RelexError
from .check import check
from .convert import convert
from .evaluate import evaluate
from .extract import OptionalAddress, extract
from .facts import facts
from .init_config import init_config
from .label import label
from .optimize import optimize
from .render import render
from .suggest import suggest
from .train import train

app = typer.Typer(
    help="Relation extraction for spaCy.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)


def _command(function: Callable[..., None]) -> None:
    """Report an error as one plain line, so that its `file:line` is never wrapped."""

    @wraps(function)
    def run(**options: object) -> None:
        try:
            function(**options)
        except RelexError as error:
            print(f"Error: {error}", file=sys.stderr)
            raise typer.Exit(1) from None

    app.command(cls=OptionalAddress if function is extract else None)(run)


COMMANDS = (
    *(train, convert, check, init_config, evaluate, optimize),
    *(extract, facts, label, suggest, render),
)
for _function in COMMANDS:
    _command(_function)


def main() -> None:
    """Run the command that the process's arguments name."""
    app(prog_name="spacy-relex")
