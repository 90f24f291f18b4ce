"""`kb serve`."""

import os
import secrets
import socket
from typing import Annotated

import typer

import kb
from kb import options
from kb.extraction import read_model_version
from kb.output import print_message
from kb.web.settings import Settings, requires_token
from ontology.errors import KnowledgeBaseError

app = typer.Typer()


@app.command(epilog="Example: kb serve --port 8000")
def serve_pages(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 selects a free one.")] = 8000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="The address to bind. Any but loopback needs a token.")
    ] = "127.0.0.1",
    allowed_hosts: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="Also answer under this host name, with a token."),
    ] = None,
    model: options.ModelOption = None,
    directory: options.DirectoryOption = options.DEFAULT_DIRECTORY,
    neo4j: options.Neo4jOption = None,
) -> None:
    """Serve the web pages and the JSON API. The token is KB_TOKEN, or else a random one that is printed."""
    import uvicorn

    from kb.web.app import create_app

    names, given_token = tuple(allowed_hosts or ()), os.environ.get("KB_TOKEN") or None
    token = given_token or (secrets.token_urlsafe(24) if requires_token(host, names) else None)
    settings = Settings(host=host, allowed_hosts=names, token=token, model=model)
    # A wrong --model is reported now instead of at the first request.
    read_model_version(model)
    with open_listener(host, port) as listener, kb.open(directory, neo4j, create=True) as knowledge_base:
        judgment_count = knowledge_base.count()["judgments"]
        web_app = create_app(knowledge_base, settings, preload=True)
        address = f"[{host}]" if ":" in host else host
        print_message(
            f"Serving {judgment_count:,} judgment{'s' * (judgment_count != 1)} from {directory} "
            f"at http://{address}:{listener.getsockname()[1]}/ (Ctrl-C stops the server)"
        )
        if token and not given_token:
            print_message(f"Token: {token}")
        # An access log would hold what users search for.
        config = uvicorn.Config(web_app, log_level="warning", access_log=False, ws="none", proxy_headers=False)
        uvicorn.Server(config).run([listener])


def open_listener(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise KnowledgeBaseError(
            f"{host}:{port}: cannot listen here ({str(error.strerror).partition(' (')[0]}). "
            "Choose another --port or --host."
        ) from error
    # Connections inherit this. Without it, a small response waits 40 ms for the client's delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
