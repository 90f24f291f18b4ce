"""A knowledge base of Chinese court judgments."""

import os

# Hugging Face's libraries read this when they are imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
