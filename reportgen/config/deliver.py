"""The `deliver` block: who gets the report, and when.

Any part of a recipient's URL may be a secret, so no message quotes one.
"""

from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from reportgen.config.fields import Block, Texts, as_list
from reportgen.config.urls import is_url


class DeliverConfig(Block):
    to: Annotated[Texts, Field(repr=False)]
    """Apprise URLs: e-mail, Slack, Teams or a webhook. `${NAME}` is read from the environment."""
    when: Literal["always", "alert"] = "always"
    """`alert` sends only an alarm, a threshold reached, and a run that needs attention or fails."""

    @model_validator(mode="before")
    @classmethod
    def _urls_in_place(cls, data: Any) -> Any:
        """Before pydantic, whose errors would quote them."""
        if not isinstance(data, dict) or "://" in str([list(data), data.get("when")]):
            raise ValueError('put the URLs in a list under `to`, as in to: ["${REPORT_MAIL}"]')
        for number, entry in enumerate(as_list(data.get("to", ())), 1):
            if not (isinstance(entry, str) and is_url(entry)):
                raise ValueError(
                    f"entry {number} of `to` is neither a URL, such as mailtos://…, nor a variable, such as "
                    "${REPORT_MAIL}. Put each entry in quotes"
                )
        return data
