"""The graph: its schema, the projection of records into it, and its two engines."""
