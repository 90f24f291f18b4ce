"""The `kb` command. It imports only the module of the subcommand that runs, so that start-up stays short."""

import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from extractor.runtime import configure_process
from kb.output import print_message
from ontology.errors import KnowledgeBaseError

# Each name is a module in kb.commands that defines a typer `app`.
COMMANDS = {
    "ingest": "Extract judgments from files and add them to the knowledge base.",
    "extract": "Print the event trees of judgments without storing them.",
    "show": "Print one stored judgment.",
    "similar": "Find similar cases, with reasons.",
    "search": "Search the judgments' full text.",
    "query": "Run Cypher or a ready-made query.",
    "issues": "List the disputed issues of a divorce case.",
    "stats": "Print counts and sentencing figures.",
    "export": "Export the ontology, the graph or a table.",
    "serve": "Serve the web pages.",
    "remove": "Remove judgments from the knowledge base.",
    "rebuild": "Build the graph again from the stored records.",
    "train": "Train a model from labels.",
    "evaluate": "Score a model against labels.",
    "attention": "Draw the model's pedal attention for a sentence.",
}
INTERRUPTED_EXIT_CODE = 130
BROKEN_PIPE_EXIT_CODE = 141


def main(arguments: Sequence[str] | None = None) -> int:
    """Run `kb` with `arguments` (default: the command line) and return the exit code."""
    if arguments is None:
        configure_process()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        exit_code = _run_command(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED_EXIT_CODE
    except BrokenPipeError:
        # Python flushes standard output again at exit, which would print a second error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return BROKEN_PIPE_EXIT_CODE
    except KnowledgeBaseError as error:
        print_message(str(error))
        return 1
    except UnicodeEncodeError:
        print_message("An argument is not valid in the terminal's encoding. Set the terminal to UTF-8.")
        return 1
    except OSError as error:
        print_message(f"{error.filename or 'kb'}: {error.strerror or error}.")
        return 1
    return exit_code


def _run_command(arguments: list[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        name = arguments.pop(0)
        app, program_name = importlib.import_module(f"kb.commands.{name}").app, f"kb {name}"
    else:
        app, program_name = _create_root_app(), "kb"
    # Plain help: rich would read brackets in it as markup, and takes 0.2 s to import.
    app.rich_markup_mode = None
    command = typer.main.get_command(app)
    command.params = [option for option in command.params if not (option.name or "").endswith("_completion")]
    try:
        command.main(arguments, prog_name=program_name, help_option_names=["--help", "-h"])
    except SystemExit as system_exit:
        return int(system_exit.code or 0)
    return 0


def _print_version(requested: bool) -> None:
    if requested:
        from importlib.metadata import version

        print(f"kb {version('dhe-kb')}")
        raise typer.Exit


def _create_root_app() -> typer.Typer:
    """Return the app that lists COMMANDS and reports an unknown one. Its subcommands never run."""
    app = typer.Typer(no_args_is_help=True, epilog="Example: kb ingest corpus/")

    @app.callback()
    def describe_program(
        version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
    ) -> None:
        """A knowledge base of Chinese court judgments. Options follow the command; see `kb COMMAND --help`."""

    for name, summary in COMMANDS.items():
        app.command(name, short_help=summary)(lambda: None)
    return app
