"""Writers of other tools' formats. Each module has `write(records, path, nlp)`."""

from . import pubtator

WRITERS = {"pubtator": pubtator.write}
