"""A divorce case's issues, legal tests and timeline as rich tables."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from kb.output import create_text
from ontology.dispute import Dispute, Issue, LegalTest, Position, TimelineEntry
from ontology.schema import load_ontology

_STYLES = {"disputed": "bold red", "agreed": "green", "unanswered": "yellow", "rejected": "red"}
_DECISIONS = {True: "The divorce was granted.", False: "The divorce was refused."}


def render_dispute(dispute: Dispute) -> RenderableType:
    parts: list[RenderableType] = [
        create_text(f"{source} ({kind})", "dim") for source, kind in dispute.documents.items()
    ]
    if dispute.divorce_granted is not None:
        parts.append(Text(_DECISIONS[dispute.divorce_granted], style="bold"))
    parts.append(_render_issues(dispute.issues) if dispute.issues else Text("Neither side's statement is in the text."))
    if dispute.legal_tests:
        parts.append(_render_legal_tests(dispute.legal_tests))
    if dispute.timeline:
        parts.append(_render_timeline(dispute.timeline))
    return Group(*parts)


def _create_table(title: str, labels: Sequence[str], columns: Sequence[str], show_lines: bool = True) -> Table:
    """`labels` name the narrow columns; the quotes in `columns` wrap."""
    table = Table(title=f"\n{title}", title_justify="left", title_style="bold", box=box.SQUARE, show_lines=show_lines)
    for label in labels:
        table.add_column(label, max_width=18, overflow="fold")
    for column in columns:
        table.add_column(column, max_width=72 // len(columns) + 8, overflow="fold")
    return table


def _get_label(topic: str) -> str:
    event_type = load_ontology().event_types.get(topic)
    return event_type.label_en if event_type else topic


def _format_quote(position: Position) -> str:
    return f"“{''.join(position.text.split())}”"


def _render_positions(positions: Iterable[Position]) -> Text:
    lines = dict.fromkeys((position.stance, _format_quote(position)) for position in positions)
    return Text("\n").join(Text.assemble((f"{stance}:", "dim"), create_text(quote)) for stance, quote in lines)


def _render_issues(issues: Sequence[Issue]) -> Table:
    has_court = any(issue.finding for issue in issues)
    table = _create_table("Issues", ["Topic"], ["Plaintiff", "Defendant", "Court"][: 2 + has_court])
    for issue in issues:
        positions = [*issue.positions, *filter(None, [issue.finding])]
        speakers = ("plaintiff", "defendant", "court")[: 2 + has_court]
        table.add_row(
            Text.assemble(_get_label(issue.topic), "\n", (issue.state, _STYLES[issue.state])),
            *(_render_positions(p for p in positions if p.speaker == speaker) for speaker in speakers),
        )
    return table


def _render_legal_tests(tests: Sequence[LegalTest]) -> Table:
    table = _create_table("Legal tests: what the text supports, which is no ruling", [], ["Test", "Statements"])
    table.columns[1].max_width = 72
    for test in tests:
        statements = [
            Text.assemble(
                (f"{item.position.speaker}: {item.result}", "bold"),
                f" ({item.reason})\n",
                create_text(_format_quote(item.position)),
            )
            for item in test.assessments
        ]
        table.add_row(Text.assemble(test.title, "\n", (test.provision, "dim")), Text("\n").join(statements))
    return table


def _render_timeline(entries: Sequence[TimelineEntry]) -> Table:
    table = _create_table("Timeline", ["Date", "Event", "Status"], ["Quote"], show_lines=False)
    table.columns[0].no_wrap = True
    for entry in entries:
        position = entry.positions[0]
        is_one_sided = entry.status not in ("found", "agreed", "ordered")
        status = f"{entry.status} ({position.speaker})" if is_one_sided else entry.status
        table.add_row(
            entry.date,
            _get_label(entry.type),
            Text(status, style=_STYLES.get(entry.status, "")),
            create_text(_format_quote(position)),
        )
    return table
