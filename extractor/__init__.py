"""Text to record: sections, parser, models, decoding, values, parties and features; training and scoring."""
