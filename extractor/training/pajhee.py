"""The stages of training PAJHEE: silver labels, encoder pretraining, then the joint model with its parser."""

import logging
import math
from random import Random

import torch
from msgspec.structs import replace
from torch import Tensor

from extractor.model.device import select_device
from extractor.model.pajhee import Pajhee
from extractor.model.storage import load_pajhee, save_model
from extractor.training import objective
from extractor.training.augmentation import Augmenter, limit_length
from extractor.training.calibration import fit_temperature
from extractor.training.examples import ExampleSampler, collect_trigger_texts, flatten_document
from extractor.training.initialization import create_model
from extractor.training.labels import read_labels
from extractor.training.loop import Stage, run_training
from extractor.training.options import TrainingData, TrainingOptions
from extractor.training.pretraining import adapt_encoder, distil_encoder
from extractor.training.silver import write_silver_labels
from extractor.training.treebank import ParsedSentence, create_parser_batch, read_treebank, score_parser
from extractor.training.word_vectors import add_word_vectors

MASK_SHARE = 0.06
PARSER_STEP_SHARE = 0.1
TREEBANK_SENTENCE_LENGTH = 80
logger = logging.getLogger(__name__)


def train_model(data: TrainingData, options: TrainingOptions) -> None:
    torch.manual_seed(options.seed)
    device = select_device(options.device)
    treebank, held_out = read_treebank(options.treebank) if options.treebank else ([], [])
    gold = [flatten_document(document) for document in data.labelled]
    augmenter = Augmenter(gold, data.ontology)
    silver_paths = [*options.silver]
    if options.teachers and not options.silver:
        silver_paths.append(write_silver_labels(data, augmenter, options))
    silver = [flatten_document(d) for d in read_labels(silver_paths, {}, data.ontology) if d.cause in data.causes]
    text_only = silver or [flatten_document(document) for document in data.unlabelled]
    model = create_model(data, (example.text for example in (*gold, *text_only)), options).to(device)
    if options.word_vectors:
        add_word_vectors(model, options.word_vectors)
    if options.adapt_steps:
        adapt_encoder(model, options.encoder or "", ExampleSampler(gold, text_only), options)
    if options.distil_steps:
        teacher = load_pajhee(options.teachers[0], data.ontology, device)
        distil_encoder(model, teacher, ExampleSampler(gold, text_only), options)
    if options.epochs:
        _fit_model(model, ExampleSampler(gold, silver), augmenter, treebank, options)
    model.eval()
    model.config = replace(model.config, trigger_texts=collect_trigger_texts(gold, model.config.trigger_texts))
    if held_out:
        logger.info("parser F1 on %d held-out sentences: %s", len(held_out), score_parser(model, held_out))
    if data.dev:
        model.config = replace(model.config, temperature=fit_temperature(model, data.dev))
    save_model(model, options.output_directory)


def _fit_model(
    model: Pajhee,
    sampler: ExampleSampler,
    augmenter: Augmenter,
    treebank: list[ParsedSentence],
    options: TrainingOptions,
) -> None:
    def create_batch(random: Random) -> objective.Targets | list[ParsedSentence]:
        if treebank and random.random() < PARSER_STEP_SHARE:
            return random.choices(treebank, k=options.batch_characters // TREEBANK_SENTENCE_LENGTH + 1)
        examples, character_count = [], 0
        while character_count < options.batch_characters:
            example = limit_length(sampler.draw_example(random), random)
            examples.append(augmenter.augment_example(example, random) if options.augment else example)
            character_count += len(examples[-1].text)
        return objective.create_targets(model, examples, random, MASK_SHARE if options.augment else 0)

    def compute_loss(batch: objective.Targets | list[ParsedSentence]) -> Tensor:
        if isinstance(batch, objective.Targets):
            return objective.compute_loss(model, batch)
        passages, parse = create_parser_batch(model, batch)
        return model.parser.compute_loss(model.encode_passages(passages), passages, parse)

    # A wide encoder is a pretrained one, whose weights a high rate would destroy.
    default_rate = options.learning_rate / (10 if model.encoder.config.hidden_size > 384 else 1)
    rates = [("encoder.", options.encoder_learning_rate or default_rate), ("", options.learning_rate)]
    step_count = math.ceil(options.epochs * sampler.character_count / options.batch_characters)
    run_training(
        model, create_batch, compute_loss, Stage("train", step_count, rates, muon_rate=options.learning_rate), options
    )
