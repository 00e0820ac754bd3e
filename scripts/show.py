"""Print the relations that a pipeline finds in a few sentences, or in those given after it."""

import sys

import spacy

SENTENCES = [
    "Lena Fischer joined Oakline Bank last year.",
    "Omar Haddad founded Quill Robotics in 2011.",
    "Redwood Foods has acquired Tern Labs.",
    "Maria Lindqvist, an engineer at Northvolt, lives in Stockholm.",
]

if __name__ == "__main__":
    for doc in spacy.load(sys.argv[1]).pipe(sys.argv[2:] or SENTENCES):
        print(doc.text)
        for rel in doc._.relations:
            print(f"    {rel.head}  --{rel.label}->  {rel.tail}  ({rel.score:.2f})")
