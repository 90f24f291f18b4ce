"""The parameters that pages and API routes share. A blank field of a form counts as absent."""

import inspect
from dataclasses import fields
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import BeforeValidator, FiniteFloat

from kb.web.collection import Search
from kb.web.translation import Translator
from kb.web.uploads import JobQueue
from kb.web.workspace import Case, Workspace
from queries.filters import Filters

MAX_TOP = 100

OptionalNumber = Annotated[FiniteFloat | None, BeforeValidator(lambda value: None if value == "" else value)]


async def get_workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


async def get_job_queue(request: Request) -> JobQueue:
    job_queue: JobQueue = request.app.state.job_queue
    return job_queue


WorkspaceParameter = Annotated[Workspace, Depends(get_workspace)]
JobQueueParameter = Annotated[JobQueue, Depends(get_job_queue)]
Reference = Annotated[str, Query(description="A judgment's id or case number, or a draft's id.")]


def get_case(workspace: WorkspaceParameter, id: Reference) -> Case:
    return workspace.get_case(id)


async def parse_filters(**values: Any) -> Filters:
    given: dict[str, Any] = {}
    for name, value in values.items():
        if isinstance(value, list):
            given[name] = tuple(dict.fromkeys(filter(None, map(str.strip, value))))
        else:
            given[name] = (value.strip() or None) if isinstance(value, str) else value
    return Filters(**given)


def _describe_filters() -> inspect.Signature:
    """Return a signature with one query parameter for each field of Filters."""
    types: dict[Any, Any] = {str | None: str | None, float | None: OptionalNumber, tuple[str, ...]: list[str]}
    return inspect.Signature(
        [
            inspect.Parameter(
                field.name,
                inspect.Parameter.KEYWORD_ONLY,
                default=[] if field.default == () else None,
                annotation=Annotated[
                    types[field.type], Query(description=Translator("en").get_name(field.name, "filter"))
                ],
            )
            for field in fields(Filters)
        ]
    )


parse_filters.__signature__ = _describe_filters()  # type: ignore[attr-defined]

CaseParameter = Annotated[Case, Depends(get_case)]
FiltersParameter = Annotated[Filters, Depends(parse_filters)]
Top = Annotated[int, Query(ge=1, le=MAX_TOP, description="The number of cases.")]
Page = Annotated[int, Query(ge=1, description="The page, counted from 1.")]
Expression = Annotated[str, Query(max_length=1000, description="Phrases, with AND, OR, NOT and parentheses.")]
SectionName = Annotated[str, Query(description="Search only this section, such as reasoning.")]
Refused = Annotated[bool, Query(description="Only where the court refused the argument that `q` names.")]
ParentOffset = Annotated[int, Query(description="The start offset of the edge's parent.")]
ChildOffset = Annotated[int, Query(description="The start offset of the edge's child.")]


async def parse_search(
    filters: FiltersParameter, q: Expression = "", section: SectionName = "", refused: Refused = False
) -> Search:
    return Search(filters, q, section, refused)


SearchParameter = Annotated[Search, Depends(parse_search)]
