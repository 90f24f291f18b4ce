"""PAJHEE (Shen et al., COLING 2020), with its section tagger and parser."""
