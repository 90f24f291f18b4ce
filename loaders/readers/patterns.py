"""Patterns for the fixed parts of a judgment, and the word lists in boilerplate.toml."""

import re
import tomllib
from pathlib import Path

_WORD_LISTS = tomllib.loads(Path(__file__).with_name("boilerplate.toml").read_text(encoding="utf-8"))


def get_alternatives(list_name: str) -> str:
    """Return a pattern that matches any entry of `list_name` in boilerplate.toml."""
    return f"(?:{'|'.join(_WORD_LISTS[list_name])})"


def _allow_spaces(*words: str) -> str:
    return f"(?:{'|'.join(r'[ 　]*'.join(word) for word in words)})"


def remove_whitespace(text: str) -> str:
    return "".join(text.split())


_TITLE_PREFIX = "[刑民行再执国指][ 　事附带民政家赔偿诉讼再审行令定管辖]{1,24}"
TITLE = f"(?:{_TITLE_PREFIX})?{_allow_spaces('判决书', '裁定书', '调解书', '决定书')}"
CASE_NUMBER = r"[（(〔\[［【]\s*\d{4}\s*[）)〕\]］】][^\n，。；、]{2,40}?号(?:之[一二三四五六七八九十]+)?"
# From the last word of the court's name to the end of the case number, or of the title if no number follows.
HEADER = re.compile(
    rf"{_allow_spaces('法院')}(?:\S{{1,8}}分院)?\s*(?P<title>{TITLE})(?:\s*(?P<number>{CASE_NUMBER}))?"
    rf"(?=\s|$|{get_alternatives('parties')})"
)
SIGNER = _allow_spaces("代理审判员", "人民陪审员", "审判长", "审判员", "法官助理", "代理书记员", "代书记员", "书记员")
SIGNATURE_LINE = re.compile(rf"{SIGNER}[^，。；、]{{0,16}}$|[二一][\w○×\s]{{3,7}}年[\w×\s]{{1,7}}月[\w×\s]{{1,7}}日$")
DECISION = re.compile(r"(?:判决|裁定|决定|协议)如下|如不服本|书记员")
SENTENCE_END = re.compile(r"[^\s。]。")
CHINESE_CHARACTER = re.compile("[一-鿿]")
HTML_TAG = re.compile(r"<(?:!doctype html|html|body|div|p|br|table)(?:\s[^<>]*)?/?>", re.IGNORECASE)
