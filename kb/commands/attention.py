"""`kb attention`."""

from typing import TYPE_CHECKING, Annotated

import typer

from kb.options import JsonOption, ModelOption, ParserOption
from kb.output import print_json, print_message, print_table, print_text
from ontology.masking import mask_text

if TYPE_CHECKING:
    from extractor.model.attention import Attention

app = typer.Typer()
BAR_WIDTH = 10


@app.command(epilog="Example: kb attention --text 被告人韩某持木棍殴打邵某，致邵某轻伤二级。")
def attention(
    text: Annotated[str, typer.Option("--text", help="A sentence or a short passage.")],
    model: ModelOption = None,
    parser: ParserOption = None,
    as_json: JsonOption = False,
) -> None:
    """Draw which pedal links two words, and which arguments each event type attends to."""
    from extractor.pipeline import Extractor

    result = Extractor(model, parser, "cpu").compute_attention(mask_text(text))
    if as_json:
        print_json(result)
    elif result.edges or result.events:
        _print_attention(result)
    else:
        print_message("The model finds no event in this text.")


def _print_attention(result: "Attention") -> None:
    def draw_weight(weight: float) -> str:
        return f"{weight:.2f} {'█' * round(weight * BAR_WIDTH)}"

    text = result.text
    for event in result.events:
        rows = [
            (text[spans[0].start : spans[0].end], *(draw_weight(span.weight) for span in spans))
            for spans in zip(*event.arguments.values(), strict=True)
        ]
        print_table(("argument", *event.arguments), rows, f"{text[slice(*event.trigger)]}: attention of event types")
        print_text()
    for edge in result.edges:
        rows = [(text[pedal.start : pedal.end], pedal.label, draw_weight(pedal.weight)) for pedal in edge.pedals]
        title = f"{text[slice(*edge.parent)]} → {text[slice(*edge.child)]} ({edge.role})"
        print_table(("pedal", "arc", "weight"), rows, title)
        print_text()
