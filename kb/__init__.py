"""A knowledge base of Chinese court judgments."""
