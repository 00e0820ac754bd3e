import pytest
import spacy

from spacy_relex import Relation, RelexError
from tests.helpers import needs_sm, with_spans

pytestmark = needs_sm


@pytest.fixture(scope="module")
def read():
    nlp = spacy.load("en_core_web_sm")
    status = spacy.blank("en").add_pipe("relation_status")

    def read(markup):
        text = markup.replace("[", "").replace("]", "")
        doc = nlp(text)
        starts = [at - 2 * n for n, at in enumerate(i for i, c in enumerate(markup) if c == "[")]
        ends = [at - 2 * n - 1 for n, at in enumerate(i for i, c in enumerate(markup) if c == "]")]
        doc._.relations = [
            Relation(tuple(map(doc.char_span, starts, ends, strict=True)), "related")
        ]
        [relation] = status(doc)._.relations
        return relation.status, relation.time and relation.time.text

    return read


@pytest.mark.parametrize(
    ("markup", "status", "time"),
    [
        ("[Ada Berg] joined [Intel] in 2019.", "asserted", "2019"),
        ("[Intel], which made no profit, bought [Teal].", "asserted", None),
        ("[Intel] said it had bought [Teal].", "asserted", None),
        ("[Intel] not only bought [Teal] but also grew.", "asserted", None),
        ("The chief of [Intel], [Ada Berg], may not come.", "asserted", None),
        ("[Ada Berg] is a former director of [Intel].", "ended", None),
        ("[Ada Berg] worked for [Intel] until 2020.", "ended", "2020"),
        ("[Ada Berg] no longer works for [Intel].", "ended", None),
        ("[Ada Berg] left Intel, and did not found [Teal].", "negated", None),
        ("[Intel] denied that it had bought [Teal].", "negated", None),
        ("[Teal] rejected a takeover bid from [Intel].", "negated", None),
        ("[Intel] is in talks to buy [Teal].", "uncertain", None),
        ("[Intel] said on Monday that it had bought [Teal].", "asserted", None),
        ("[Intel] has signed an agreement to acquire [Teal].", "uncertain", None),
        ("[Intel] submitted a bid of $60 million for [Teal].", "uncertain", None),
        ("[Intel] and [Apple] said they had agreed to merge.", "uncertain", None),
        ("[Ben Foster] and [Lily Grant] are not married.", "negated", None),
        ("[Intel] is going to move to [Prague].", "uncertain", None),
        ("[Intel] has expressed interest in buying [Teal].", "uncertain", None),
        ("[Intel] is close to a deal for [Teal].", "uncertain", None),
        ("[Intel] may buy [Teal].", "uncertain", None),
        ("Did [Intel] buy [Teal]?", "uncertain", None),
        ("If [Intel] buys [Teal], prices rise.", "uncertain", None),
    ],
)
def test_status_and_time(read, markup, status, time):
    assert read(markup) == (status, time)


def test_a_broken_set_up_names_its_fix(parser, blank):
    status = spacy.blank("en").add_pipe("relation_status")
    with pytest.raises(RelexError, match="after a tagger and a parser"):
        status(blank("Ada left."))
    with pytest.raises(RelexError, match="after the relation extractor"):
        status(with_spans(parser, "[Ada|PERSON] left."))
    with pytest.raises(RelexError, match="only English"):
        spacy.blank("de").add_pipe("relation_status")
