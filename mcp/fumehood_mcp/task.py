"""What a child is asked to do, and how it says no."""

from fumehood_core.limits import Limits
from fumehood_core.sandbox_messages import MIB, FailureCode, Order
from fumehood_core.shapes import Closed

PROGRESS = b" "
"""Sent before the reply, when a child starts and after each page of OCR. JSON ignores it."""


class Task(Closed):
    tool: str
    order: Order
    limits: Limits

    @property
    def may_need_ocr(self) -> bool:
        return self.order.ocr and self.order.kind in ("image", "pdf")

    @property
    def members_left(self) -> int:
        return _within(self.order.members_left, self.limits.members)

    @property
    def bytes_left(self) -> int:
        return _within(self.order.bytes_left, self.limits.unpacked_mib * MIB)


def _within(left: int | None, limit: int) -> int:
    return limit if left is None else max(0, min(left, limit))


class Refusal(Exception):
    """This file cannot be read, for a reason that the user should hear."""

    def __init__(self, code: FailureCode, message: str) -> None:
        super().__init__(message)
        self.code: FailureCode = code


def needs_password(what: str) -> Refusal:
    return Refusal("needs_password", f"The {what} needs a password. Save a copy without one.")


def past_limit(code: FailureCode, what: str, limits: Limits, name: str) -> Refusal:
    return Refusal(code, f"{what} is past limits.{name} ({getattr(limits, name):g}).")


def out_of_memory(limits: Limits) -> Refusal:
    return past_limit("parse_memory", "The memory needed to parse the file", limits, "parse_mib")


def too_much_text(limits: Limits) -> Refusal:
    return past_limit("text_too_large", "What was read from the file", limits, "text_mib")
