"""`python -m spacy_relex`, which is the `spacy-relex` command."""

from .cli import main

main()
