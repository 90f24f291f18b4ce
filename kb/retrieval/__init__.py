"""Similar cases, full-text search, sentencing figures and the search report."""
