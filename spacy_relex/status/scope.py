"""Which words of a parse can bear on a relation."""

from typing import NamedTuple

from spacy.tokens import Span, Token

#: No chain of heads is followed further, so that a parser's odd tree can't make the time quadratic.
MAX_DEPTH = 30
SUBJECTS = ("nsubj", "nsubjpass")


class Scope(NamedTuple):
    """The words that state a relation.

    Attributes:
        args: The heads of its arguments.
        path: The words on the paths between those, without the verbs of other statements.
        top: The highest of them, or an argument if the others hang from it.
    """

    args: list[Token]
    path: list[Token]
    top: Token


def find_scope(spans: tuple[Span, ...]) -> Scope:
    """The scope of a relation between these spans. Across sentences, the last one counts."""
    args = [span.root for span in spans]
    chains = [_chain(arg) for arg in args]
    last = max(chains, key=lambda chain: chain[0].i)
    chains = [chain for chain in chains if chain[-1] == last[-1]]
    top = next(t for t in last if all(t in chain for chain in chains)) if chains[1:] else last[-1]
    branches = [chain[: chain.index(top) + 1] for chain in chains]
    path = {token.i: token for branch in branches for token in branch if token not in args}
    for branch in branches:
        # In "She left Acme and founded Teal", "left" only lends its subject to "founded".
        for at, token in enumerate(branch[:-1]):
            if _is_own_statement(token):
                for above in branch[at + 1 :]:
                    path.pop(above.i, None)
                if at and top not in args:
                    top = token
                break
    return Scope(args, [path[i] for i in sorted(path)], top)


def _chain(token: Token) -> list[Token]:
    chain = [token]
    while token.head != token and len(chain) < MAX_DEPTH:
        chain.append(token := token.head)
    return chain


def _is_own_statement(token: Token) -> bool:
    """Whether a verb's clause holds, whatever is said of the clause that it hangs from."""
    if not is_verb(token):
        return False
    if token.dep_ == "ccomp":
        # The parser takes one of two clauses around a semicolon for a complement of the other.
        return any(each.text == ";" for each in token.head.children)
    if token.dep_ == "pcomp":
        return token.head.lower_ in ("after", "since", "before", "despite", "upon")
    return token.dep_ in ("conj", "advcl") and not is_infinitive(token)


def is_verb(token: Token) -> bool:
    """Whether a token is a verb of any kind."""
    return token.tag_.startswith("VB")


def is_infinitive(token: Token) -> bool:
    """Whether a verb has "to" before it."""
    return any(child.tag_ == "TO" for child in token.lefts)


def governors(top: Token) -> list[Token]:
    """The words above a clause or an event that say what becomes of it, from the nearest on."""
    found = []
    for token in _chain(top)[:-1]:
        role = token.dep_
        is_complement = role in ("ccomp", "xcomp", "csubj", "pcomp", "acomp", "oprd", "prep")
        is_complement |= role in ("acl", "advcl", "relcl") and is_infinitive(token)
        is_complement |= role == "acl" and any(child.dep_ == "mark" for child in token.lefts)
        if not (is_complement or role in ("dobj", "pobj", "attr", *SUBJECTS)):
            break
        if role in ("pcomp", "ccomp") and _is_own_statement(token):
            break
        if role == "ccomp" and token.left_edge.lower_ in ("why", "how", "when", "what"):
            break
        found.append(token.head)
    return found


def helpers(word: Token) -> list[Token]:
    """A word's dependants, and those that it shares: "did not" in "did not buy or sell"."""
    own = list(word.children)
    own += [each for aux in own if aux.dep_ in ("aux", "auxpass") for each in aux.children]
    while word.dep_ == "conj" and word.tag_ in ("VB", "VBN", "VBG") and is_verb(word.head):
        if word.tag_ != word.head.tag_ or any(c.dep_ in ("aux", "auxpass", *SUBJECTS) for c in own):
            break
        word = word.head
        own += word.lefts
    return own
