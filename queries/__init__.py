"""Cypher files and the code that runs them; ranking and statistics."""
