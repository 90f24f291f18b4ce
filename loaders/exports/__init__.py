"""Records as files that other tools open: tables, GraphML and Neo4j bulk import files."""
