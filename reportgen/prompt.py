"""On a terminal, a question about the data is asked, and the command goes on with the answer."""

import sys
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from reportgen.config.load import parse_overrides
from reportgen.questions import Question, setting

Result = TypeVar("Result")


def on_a_terminal() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def asking(command: Callable[[dict[str, Any]], Result], overrides: Mapping[str, Any]) -> Result:
    """Call `command` with the overrides, and again with each answer. Elsewhere, its question is raised."""
    answers: dict[str, Any] = {}
    while True:
        try:
            result = command({**overrides, **answers})
        except Question as question:
            if not on_a_terminal():
                raise
            answers |= _ask(question)
        else:
            if answers:
                options = " ".join(setting(key, value) for key, value in answers.items())
                click.echo(f"To give the same answers next time: {options}", err=True)
            return result


def _ask(question: Question) -> dict[str, Any]:
    lines = [f"{number:>3}. {answer}" for number, answer in enumerate(question.answers, 1)]
    click.echo("\n".join(["", question.text.rstrip(), *lines]), err=True)
    while True:
        try:
            typed = click.prompt("Number, or KEY=VALUE", err=True).strip()
        except click.Abort:
            raise question from None
        if typed.isdecimal() and 1 <= int(typed) <= len(question.answers):
            return question.answers[int(typed) - 1].settings
        if "=" in typed.lstrip("="):
            return parse_overrides([typed.removeprefix("--set ")])
