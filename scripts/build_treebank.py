"""Parse sentences with spaCy's zh_core_web_md and print them as CoNLL-U in LTP's scheme, for `kb train --treebank`.

    python scripts/build_treebank.py < sentences.txt > treebank.conllu

spaCy makes content words heads. LTP makes prepositions, localisers, measure words, the copula and the first
conjunct heads, so the conversion moves arcs as well as renaming them.
"""

import sys
from dataclasses import dataclass


def invert_table(table: dict[str, str]) -> dict[str, str]:
    return {source: target for target, sources in table.items() for source in sources.split()}


RELATIONS = invert_table(
    {
        "HED": "ROOT",
        "SBV": "nsubj nsubj:xsubj nmod:topic",
        "FOB": "nsubjpass",
        "VOB": "dobj ccomp xcomp nmod:range",
        "ATT": "acl amod amod:ordmod appos compound:nn det name nmod nmod:assmod nmod:poss nummod",
        "CMP": "advmod:rcomp compound:vc",
        "COO": "conj parataxis:prnmod",
        "LAD": "cc",
        "RAD": "aux:asp case discourse etc mark mark:clf",
        "WP": "punct",
    }
)
TAGS = invert_table(
    {
        "a": "VA",
        "b": "JJ",
        "c": "CC CS",
        "d": "AD",
        "m": "CD OD",
        "nd": "LC",
        "nt": "NT",
        "nz": "NR",
        "p": "P BA LB SB",
        "q": "M",
        "r": "PN DT",
        "u": "AS DEC DEG DER DEV ETC MSP SP",
        "v": "VV VC VE",
        "wp": "PU",
        "ws": "FW URL",
    }
)


@dataclass
class Word:
    text: str
    tag: str
    head: int  # -1 for the root
    relation: str


def promote_word(words: list[Word], index: int, relation: str) -> None:
    """Swap words[index] with its head, which becomes its dependent by `relation`."""
    word, head_index = words[index], words[index].head
    head = words[head_index]
    for other_index, other in enumerate(words):
        is_beyond = other_index < index < head_index or head_index < index < other_index
        is_preposition = other.tag == "P" and other_index != index
        if other.head == head_index and (is_beyond or is_preposition):
            other.head = index
    word.head, word.relation = head.head, head.relation
    head.head, head.relation = index, relation


def convert_tree(words: list[Word]) -> list[Word]:
    """Return `words` with LTP's heads, relations and part-of-speech tags."""
    for index, word in enumerate(words):
        if word.relation == "conj" and word.head > index:
            promote_word(words, index, "COO")
    for tag, source, target in (("M", "mark:clf", "ATT"), ("LC", "case", "ATT"), ("P", "case", "POB")):
        for index, word in enumerate(words):
            if (word.tag, word.relation) == (tag, source):
                promote_word(words, index, target)
    for index, word in enumerate(words):
        if word.relation == "cop":
            promote_word(words, index, "VOB")
        elif word.tag in ("BA", "LB") and word.head > index:
            objects = [other for other in words[index + 1 : word.head] if other.head == word.head]
            if objects and objects[0].relation in ("nsubj", "dep", "dobj"):
                objects[0].head, objects[0].relation = index, "POB"
    targets = {*RELATIONS.values(), "POB"}
    return [
        Word(
            word.text,
            TAGS.get(word.tag, "n"),
            word.head,
            word.relation if word.relation in targets else RELATIONS.get(word.relation, "ADV"),
        )
        for word in words
    ]


def main() -> None:
    import spacy

    pipeline = spacy.load("zh_core_web_md", exclude=["ner"])

    def tokenize_sentence(line: str) -> "spacy.tokens.Doc":
        sentence = pipeline.make_doc("".join(line.split()))
        for token in sentence[1:]:
            token.is_sent_start = False
        return sentence

    for sentence in pipeline.pipe(map(tokenize_sentence, sys.stdin)):
        words = [
            Word(token.text, token.tag_, -1 if token.dep_ == "ROOT" else token.head.i, token.dep_) for token in sentence
        ]
        for number, word in enumerate(convert_tree(words), 1):
            print(number, word.text, "_", "_", word.tag, "_", word.head + 1, word.relation, "_", "_", sep="\t")
        print()


if __name__ == "__main__":
    main()
