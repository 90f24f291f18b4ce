"""The Jinja2 environment of each language, and the judgment page as one file."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2

from kb.output import format_value
from kb.retrieval import wording
from kb.web import charts
from kb.web.reading import build_reading, is_judgment, is_trigger, mark_text
from kb.web.translation import Translator, load_table
from ontology.masking import mask_record, mask_text
from ontology.record import Record
from ontology.schema import Ontology, load_ontology

STATIC_DIRECTORY = Path(__file__).parent / "static"


def build_url(path: str, parameters: Iterable[tuple[str, Any]] = (), /, **values: Any) -> str:
    """Return `path` with `parameters` as its query, in which `values` replace those of their name."""
    pairs = [*((name, value) for name, value in parameters if name not in values), *values.items()]
    query = urlencode([(name, value) for name, value in pairs if value not in (None, "")])
    return f"{path}?{query}" if query else path


def get_file_name(source: str) -> str:
    """Return the masked last segment of `source`, whose directories are the server's own business."""
    return mask_text(re.split(r"(?<!<)[/\\]", source)[-1])


def format_time(time: str) -> str:
    """Return the ISO 8601 `time` with a space before its hour, and with minutes if it has only an hour."""
    return re.sub(r"T(\d\d)$", r"T\1:00", time).replace("T", " ")


@cache
def create_environment(language: str, ontology: Ontology) -> jinja2.Environment:
    translator = Translator(language)

    def get_term_label(name: str, *vocabularies: str) -> str:
        """Return the label of `name` in the first of the ontology's `vocabularies` that has it."""
        terms = (getattr(ontology, vocabulary).get(name) for vocabulary in vocabularies)
        term = next(filter(None, terms), None)
        return translator.get_label(term) if term else translator.get_name(name, "topic")

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("kb.web"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(
        language=language,
        ontology=ontology,
        t=translator.get_string,
        url=build_url,
        charts=charts,
        wording=wording,
        mark_text=mark_text,
        is_trigger=is_trigger,
        is_judgment=is_judgment,
        get_names=lambda table: list(load_table("strings")[table]),
        separator="、" if language == "zh" else ", ",
    )
    environment.filters.update(
        name=translator.get_name,
        text=translator.select_text,
        definition=translator.get_definition,
        message=translator.translate_message,
        phrases=translator.translate_phrases,
        party_role=translator.get_party_role,
        query_description=translator.describe_query,
        label=get_term_label,
        type_label=lambda name: get_term_label(name, "event_types", "argument_types"),
        penalty=lambda name: name if language == "zh" else wording.PENALTIES.get(name, name),
        term=lambda months: translator.select_text(wording.format_term(months)),
        number=wording.format_number,
        time=format_time,
        cell=format_value,
        file_name=get_file_name,
    )
    return environment


def render_standalone_page(
    records: Iterable[Record], finality: str | None = None, language: str = "zh", ontology: Ontology | None = None
) -> Iterator[str]:
    """Yield the parts of one HTML file with the judgment page of each of `records`, masked. It loads nothing."""
    ontology = ontology or load_ontology()
    readings = (build_reading(mask_record(record), ontology) for record in records)
    first_reading = next(readings, None)
    if first_reading is None:
        return
    style, script = ((STATIC_DIRECTORY / name).read_text(encoding="utf-8") for name in ("style.css", "reader.js"))
    style_hash, script_hash = (base64.b64encode(hashlib.sha256(t.encode()).digest()).decode() for t in (style, script))
    policy = f"default-src 'none'; img-src data:; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'"
    yield from (
        create_environment(language, ontology)
        .get_template("standalone.html")
        .generate(first=first_reading, others=readings, finality=finality, style=style, script=script, policy=policy)
    )
