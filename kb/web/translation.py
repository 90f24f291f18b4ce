"""The pages' words in Chinese or English: strings.toml, the ontology's labels, and other modules' messages."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from kb.retrieval.wording import Statement
from ontology.schema import Term

LANGUAGES = ("zh", "en")


@cache
def load_table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Translator:
    """`language` is one of LANGUAGES."""

    language: str

    def get_string(self, key: str, /, **values: object) -> str:
        """Return the string `key`, which is "table.name", with `values` in its fields."""
        table, _, name = key.partition(".")
        return str(load_table("strings")[table][name][LANGUAGES.index(self.language)]).format(**values)

    def get_name(self, value: str, table: str) -> str:
        """Return the string for the stored `value` in `table`, or `value` if there is none."""
        return self.get_string(f"{table}.{value}") if value in load_table("strings")[table] else value

    def get_party_role(self, role: str, cause: str | None) -> str:
        """A defendant is 被告人 in a criminal case, and 被告 in a civil one."""
        return self.get_name("accused" if (role, cause) == ("defendant", "criminal") else role, "party_role")

    def get_label(self, term: Term) -> str:
        return term.label_zh if self.language == "zh" else term.label_en

    def get_definition(self, term: Term) -> str:
        return term.definition_zh if self.language == "zh" else term.definition_en

    def select_text(self, statement: Statement) -> str:
        return statement.zh if self.language == "zh" else statement.en

    def translate_message(self, message: str) -> str:
        """Return an English error `message` in this language, if messages.toml has a pattern for it."""
        for pattern, template in load_table("messages")["errors"].items() if self.language == "zh" else ():
            if match := re.match(rf"(?:row (?P<row>\d+): )?{pattern}", message, re.DOTALL):
                prefix = self.get_string("upload.row", row=match["row"]) if match["row"] else ""
                return prefix + match.expand(template)
        return message

    def describe_query(self, name: str, description: str) -> str:
        """Return the English `description` of the ready-made query `name` in this language."""
        return str(load_table("messages")["queries"].get(name, description)) if self.language == "zh" else description

    def translate_phrases(self, text: str) -> str:
        """Return a legal test's English title, provision or reason in this language; "" if a word has none."""
        if self.language == "en":
            return text
        for pattern, template in load_table("messages")["phrases"].items():
            text = re.sub(pattern, template, text)
        return "" if re.search("[a-z]", text) else text
