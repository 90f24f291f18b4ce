"""The DHE ontology, its typed view, and the record types that the other packages exchange."""
