"""Check that cleaning keeps real judgments whole, and time the readers.

Usage: python benchmarks/readers.py JUDGMENTS.jsonl...
"""

import csv
import html
import json
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from loaders.readers import create_document, read_documents
from loaders.readers.documents import read_judgments
from loaders.readers.patterns import remove_whitespace
from ontology.record import Document

WRAP_WIDTHS = (20, 28, 40, 60, 80)
PAGE_LENGTH = 22


def classify_cleaning(text: str) -> str:
    documents = list(read_judgments([text], "benchmark"))
    if len(documents) > 1 or not isinstance(documents[0], Document):
        return "split or refused"
    original = remove_whitespace(html.unescape(re.sub(r"(&\w+)；", r"\1;", text, flags=re.ASCII)))
    cleaned = remove_whitespace(documents[0].text)
    return "unchanged" if cleaned == original else "trimmed at an end" if cleaned in original else "changed inside"


def keeps_id_when_wrapped(text: str, width: int) -> bool:
    document = create_document(text, clean=True)
    lines = [line[start : start + width] for line in document.text.split("\n") for start in range(0, len(line), width)]
    pages = ("\n".join(lines[start : start + PAGE_LENGTH]) for start in range(0, len(lines), PAGE_LENGTH))
    wrapped = "".join(f"{page}\n- {number} -\n" for number, page in enumerate(pages, 1))
    return [getattr(outcome, "id", None) for outcome in read_judgments([wrapped], "benchmark")] == [document.id]


def time_reading(path: Path) -> float:
    """Return the milliseconds of CPU for each document."""
    start_time = time.process_time()
    document_count = sum(1 for _ in read_documents([path]))
    return 1000 * (time.process_time() - start_time) / document_count


def main() -> None:
    texts = [outcome.text for outcome in read_documents(sys.argv[1:]) if isinstance(outcome, Document)]
    print(f"{len(texts)} judgments, {sum(map(len, texts)) // len(texts)} characters on average")
    print("saved as text:", dict(Counter(map(classify_cleaning, texts))))
    # Texts that have no line breaks are left out: wrapping them would cut through the header.
    wrappable_texts = [text for text in texts if "\n" in text]
    kept_count = sum(
        keeps_id_when_wrapped(text, WRAP_WIDTHS[index % len(WRAP_WIDTHS)]) for index, text in enumerate(wrappable_texts)
    )
    print(f"same id when wrapped and paginated: {kept_count} of {len(wrappable_texts)}")
    with tempfile.TemporaryDirectory() as directory:
        csv_path, json_path = Path(directory, "a.csv"), Path(directory, "a.jsonl")
        with csv_path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([["全文"], *([text] for text in texts)])
        lines = (json.dumps({"text": text}, ensure_ascii=False) for text in texts)
        json_path.write_text("\n".join(lines), encoding="utf-8")
        for path in (csv_path, json_path):
            print(f"{path.suffix}: {time_reading(path):.2f} ms of CPU for each judgment")


if __name__ == "__main__":
    main()
