"""Loading a pipeline, with plain errors."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..util.errors import RelexError


def load_pipeline(name: str | Path) -> Language:
    """A pipeline by package name or folder, or a blank one such as `blank:en`."""
    try:
        return spacy.load(name)
    except (OSError, ImportError) as error:
        raise RelexError(
            f"{name}: can't load this pipeline. Give an installed package's name, or a folder "
            f"such as training/model-best. {error}"
        ) from None
    except RelexError:
        raise
    except (ValueError, EOFError) as error:
        raise RelexError(
            f"{name}: a file of this pipeline is damaged, or its config is wrong. {error}"
        ) from None
