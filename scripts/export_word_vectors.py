"""Write the word vectors of spaCy's zh_core_web_md to a file for `kb train --word-vectors`.

python scripts/export_word_vectors.py word_vectors.npz
"""

import sys

import numpy as np
import spacy


def main() -> None:
    vocabulary = spacy.load("zh_core_web_md").vocab
    # The keys are in order of frequency, and a rare word shares the row of its nearest frequent word.
    keys, rows = zip(*vocabulary.vectors.key2row.items(), strict=True)
    words = [vocabulary.strings[key][:8] for key in keys]
    np.savez(sys.argv[1], words=words, rows=rows, vectors=vocabulary.vectors.data)


if __name__ == "__main__":
    main()
