"""The namespaces that the ontology and its exports use."""

ONTOLOGY_IRI = "https://w3id.org/dhe-kb/ontology"
DHE = f"{ONTOLOGY_IRI}#"
REC = f"{ONTOLOGY_IRI}/record#"
SHAPE = f"{ONTOLOGY_IRI}/shapes#"
OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
SH = "http://www.w3.org/ns/shacl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
XSD = "http://www.w3.org/2001/XMLSchema#"


def get_local_name(iri: str) -> str:
    """Return the part of `iri` after its last `#`, `/` or `:`."""
    return iri[max(map(iri.rfind, "#/:")) + 1 :]
