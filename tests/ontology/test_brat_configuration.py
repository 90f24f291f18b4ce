import re

from extractor.brat import write_brat
from ontology.brat_configuration import build_brat_configuration
from ontology.schema import load_ontology
from tests.ontology.samples import create_records


def parse_sections(text):
    """Return the arguments of each line's name, by section."""
    _, *parts = re.split(r"^\[(\w+)\]$", text, flags=re.MULTILINE)
    return {
        name: {line.split()[0]: "".join(line.split()[1:]).split(",") for line in body.splitlines() if line}
        for name, body in zip(parts[::2], parts[1::2], strict=True)
    }


def test_configuration_permits_the_annotations_that_extract_writes():
    sections = parse_sections(build_brat_configuration(load_ontology())["annotation.conf"])
    assert list(sections) == ["entities", "relations", "events", "attributes"]
    checked_kinds = set()
    for record in create_records():
        annotations = {line.split()[0]: line.split("\t")[1].split() for line in write_brat(record).splitlines()}
        for annotation_id, (label, *fields) in annotations.items():
            checked_kinds.add(annotation_id[0])
            if annotation_id[0] == "T":
                assert label in sections["entities"] | sections["events"]
                continue
            links = [(role, annotations[target][0]) for role, target in (field.split(":") for field in fields)]
            if annotation_id[0] == "R":
                assert sections["relations"][label] == [f"{role}:{type_name}" for role, type_name in links]
            else:
                permitted = sections["events"][label.split(":")[0]]
                assert all(f"{role.rstrip('0123456789')}*:{type_name}" in permitted for role, type_name in links)
    assert checked_kinds == {"T", "E", "R"}


def test_abstract_types_are_disabled_and_labels_are_chinese():
    files = build_brat_configuration(load_ontology())
    assert "\n!Crime\n\t!EndangeringPublicSecurity\n\t\tRecklessDriving\tdefendant*:Party," in files["annotation.conf"]
    assert "\nLarceny | 盗窃\n" in files["visual.conf"]
