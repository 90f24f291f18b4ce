"""The error of a request that the user can correct."""

from kb.web.translation import Translator
from ontology.errors import KnowledgeBaseError


class RequestError(KnowledgeBaseError):
    """`key` names a string under `error` in strings.toml, and `values` fill it."""

    def __init__(self, status_code: int, key: str, **values: object) -> None:
        self.status_code = status_code
        self.key = f"error.{key}"
        self.values = values
        super().__init__(Translator("en").get_string(self.key, **values))


def describe_error(error: KnowledgeBaseError, translator: Translator) -> str:
    if isinstance(error, RequestError):
        return translator.get_string(error.key, **error.values)
    return translator.translate_message(str(error))
