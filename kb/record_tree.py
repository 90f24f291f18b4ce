"""A record as a tree for the terminal: header, parties with their sentences, events, issues and timeline."""

from collections.abc import Iterable, Mapping

from rich.text import Text
from rich.tree import Tree

from kb.output import create_text, format_value
from ontology.dispute import Position
from ontology.party import Conviction, Party, Recommendation
from ontology.record import Record
from ontology.schema import Ontology, Term, load_ontology
from ontology.trees import Node


def build_record_tree(record: Record, finality: str | None = None) -> Tree:
    """Return the tree of `record`, which the caller has masked. `finality` is known only for a stored judgment."""
    ontology = load_ontology()
    tree = Tree(create_text(_join_parts([record.case_number, record.court, record.date], "  ") or record.id, "bold"))
    _add_header(tree, record, finality)
    if record.parties:
        branch = tree.add(Text("Parties", "bold"))
        for party in record.parties:
            _add_party(branch, party, ontology)
    for title, roots in (("Events", record.events), ("Mentions", record.mentions)):
        if roots:
            branch = tree.add(Text(title, "bold"))
            for root in roots:
                _add_node(branch, root, ontology)
    if not record.events:
        tree.add(Text("No events were found." if record.cause else "No events: no model reads this cause.", "dim"))
    if record.issues:
        _add_dispute(tree, record, ontology)
    return tree


def _join_parts(parts: Iterable[object], separator: str = ", ") -> str:
    return separator.join(str(part) for part in parts if part)


def _format_quantity(template: str, value: float | None) -> str:
    return "" if value is None else template.format(format_value(value))


def _format_term(name: str, terms: Mapping[str, Term]) -> str:
    return f"{name} {terms[name].label_zh}" if name in terms else name


def _add_field(tree: Tree, name: str, value: str | None) -> None:
    if value:
        tree.add(Text.assemble(create_text(f"{name}: ", "dim"), create_text(value)))


def _add_header(tree: Tree, record: Record, finality: str | None) -> None:
    _add_field(tree, "id", record.id)
    _add_field(tree, "source", _join_parts([record.source, _format_quantity("row {}", record.row)]))
    kind = [record.cause, record.instance and f"instance {record.instance}", record.disposition]
    _add_field(
        tree, "case", _join_parts([*kind, record.guiding_case and "guiding case", finality and f"finality {finality}"])
    )
    for case in record.reviews:
        _add_field(tree, "reviews", _join_parts([case.case_number, case.court, case.outcome]))
    _add_field(tree, "charges", _join_parts([*record.charges, _format_quantity("amount {} yuan", record.amount)]))
    if record.divorce_granted is not None:
        _add_field(tree, "divorce", "granted" if record.divorce_granted else "refused")
    for law in dict.fromkeys(provision.law for provision in record.provisions):
        articles = [
            provision.article + "".join(f"({paragraph})" for paragraph in provision.paragraphs)
            for provision in record.provisions
            if provision.law == law
        ]
        _add_field(tree, "provisions", f"{law} {_join_parts(articles)}")


def _format_sentence(sentence: Party | Conviction) -> str:
    return _join_parts(
        [
            _join_parts([sentence.penalty, _format_quantity("{} months", sentence.months)], " "),
            isinstance(sentence, Party) and _format_quantity("probation {} months", sentence.probation_months),
            _format_quantity("fine {} yuan", sentence.fine),
            isinstance(sentence, Party) and sentence.includes_prior_sentence and "includes an earlier sentence",
        ]
    )


def _format_recommendation(recommendation: Recommendation) -> str:
    bounds = dict.fromkeys(map(format_value, (recommendation.minimum_months, recommendation.maximum_months)))
    term = _join_parts(bounds, " to ")
    return _join_parts(
        [
            _join_parts([recommendation.penalty, term and f"{term} months"], " "),
            recommendation.probation and "probation",
            _format_quantity("fine {} yuan", recommendation.fine),
        ]
    )


def _add_party(tree: Tree, party: Party, ontology: Ontology) -> None:
    branch = tree.add(Text.assemble(create_text(party.name, "bold"), "  ", create_text(party.role, "dim")))
    for conviction in party.convictions:
        details = [
            _format_quantity("amount {} yuan", conviction.amount),
            *(drug.substance + _format_quantity(" {} g", drug.grams) for drug in conviction.drugs),
            (len(party.convictions) > 1 or party.includes_prior_sentence) and _format_sentence(conviction),
        ]
        _add_field(branch, "convicted of", _join_parts([conviction.charge, *details]))
    if not party.convictions:
        _add_field(branch, "convicted of", _join_parts(party.charges))
    _add_field(branch, "sentence", _format_sentence(party))
    if party.recommendation:
        _add_field(branch, "recommended", _format_recommendation(party.recommendation))
    _add_field(branch, "blood alcohol", _format_quantity("{} mg/100 ml", party.blood_alcohol))
    _add_field(branch, "injury", party.injury)
    for title, names in (("found", party.found), ("rejected", party.rejected)):
        _add_field(branch, title, _join_parts(_format_term(name, ontology.circumstances) for name in names))
    _add_field(branch, "leniency", _join_parts([party.leniency, party.plea_procedure and "plea procedure"]))


def _add_node(tree: Tree, node: Node, ontology: Ontology) -> None:
    if node.role:
        label = Text.assemble(create_text(f"{node.role}: ", "cyan"), create_text(node.text))
    else:
        name = _format_term(node.type, ontology.event_types)
        label = Text.assemble(create_text(f"{name}: ", "green"), create_text(node.text, "bold"))
    if isinstance(node.value, int | float | str):
        label.append(create_text(f" {'≈' if node.approximate else '='} {format_value(node.value)}", "yellow"))
    if notes := _join_parts([node.status, node.negated and "negated"]):
        label.append(create_text(f"  ({notes})", "dim"))
    branch = tree.add(label)
    for argument in node.arguments:
        _add_node(branch, argument, ontology)


def _add_position(tree: Tree, position: Position) -> None:
    _add_field(tree, _join_parts([position.speaker, position.stance], " "), position.text)


def _add_dispute(tree: Tree, record: Record, ontology: Ontology) -> None:
    from extractor.divorce import analyse_dispute

    issues = tree.add(Text("Issues", "bold"))
    for issue in record.issues:
        branch = issues.add(create_text(f"{_format_term(issue.topic, ontology.event_types)}: {issue.state}", "green"))
        for position in (*issue.positions, *filter(None, [issue.finding])):
            _add_position(branch, position)
    if entries := analyse_dispute([record]).timeline:
        timeline = tree.add(Text("Timeline", "bold"))
        for entry in entries:
            name = _format_term(entry.type, ontology.event_types)
            timeline.add(Text.assemble(create_text(f"{entry.date:10}  {name}"), (f"  ({entry.status})", "dim")))
