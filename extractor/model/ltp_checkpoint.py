"""`--parser`: LTP's own pipeline and encoder, behind the interface of the default parser."""

import json
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from ltp.nerual import LTP
from ltp_core.models.utils.instantiate import find_callable
from transformers import AutoTokenizer

from extractor.model.parser import RELATIONS, TAGS, Parse
from ontology.errors import KnowledgeBaseError

MODELS = "ltp_core.models."
TASKS = ["cws", "pos", "dep"]


class LtpParser:
    """Loads a checkpoint without `ltp.LTP`, which fails with current huggingface_hub and ignores missing weights."""

    def __init__(self, name: str, device: torch.device) -> None:
        try:
            directory = Path(name) if Path(name).exists() else Path(snapshot_download(name))
            config = json.loads((directory / "config.json").read_bytes())
            _check_targets(config["model"])
            self.pipeline = LTP(config)
            weights = torch.load(directory / "pytorch_model.bin", map_location="cpu", weights_only=True)
            if missing := self.pipeline.model.load_state_dict(weights, strict=False).missing_keys:
                raise ValueError(f"no weights for {missing[0]}")
            if not self.pipeline.supported_tasks.issuperset(TASKS):
                raise ValueError(f"it lacks one of the tasks {', '.join(TASKS)}")
            tokenizer = AutoTokenizer.from_pretrained(directory, config=self.pipeline.model.backbone.config)
        except Exception as error:  # The hub, json, torch and transformers each raise their own types.
            raise KnowledgeBaseError(
                f"parser {name}: cannot load it ({' '.join(str(error).split())[:200]}). "
                "Name a neural LTP checkpoint such as LTP/small, or its directory."
            ) from error
        # ltp calls the method by its name in transformers 4.
        tokenizer.batch_encode_plus = tokenizer.__call__
        self.pipeline.tokenizer, self.device = tokenizer, device
        self.pipeline.to(device).eval()

    def __call__(self, segments: list[str]) -> Parse:
        """Segments hold no whitespace and fit LTP's 512 tokens, so their words keep their offsets."""
        output = self.pipeline.pipeline([self._replace_dropped(segment) for segment in segments], tasks=TASKS)
        columns = (
            list(accumulate((len(word) for words in output.cws for word in words), initial=0))[:-1],
            [head for tree in output.dep for head in tree["head"]],
            [_find_label(RELATIONS, label, "ADV") for tree in output.dep for label in tree["label"]],
            [_find_label(TAGS, tag, "n") for tags in output.pos for tag in tags],
        )
        return Parse(*(torch.tensor(column, device=self.device) for column in columns))

    def _replace_dropped(self, segment: str) -> str:
        """Replace the characters that the tokenizer would drop, such as private-use ones, with a symbol."""
        normalize = self.pipeline.tokenizer.backend_tokenizer.normalizer.normalize_str
        return "".join(character if normalize(character).strip() else "□" for character in segment)


def _find_label(labels: tuple[str, ...], label: str, default: str) -> int:
    return labels.index(label if label in labels else default)


def _check_targets(config: Any) -> None:
    """LTP calls whatever function a configuration names. Allow only its own model classes."""
    if isinstance(config, dict):
        target = config.get("_ltp_target_")
        if target and not (target.startswith(MODELS) and find_callable(target).__module__.startswith(MODELS)):
            raise ValueError(f"config.json calls {target}, which is not one of LTP's models")
        for value in config.values():
            _check_targets(value)
