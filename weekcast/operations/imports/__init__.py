"""Import files into a deployment, and take an import back."""

from weekcast.operations.imports.planning import ImportPlan, plan_for, plan_import, read_events
from weekcast.operations.imports.sending import carry_out, one_at_a_time, send, wait_until
from weekcast.operations.imports.undoing import undo

__all__ = [
    "ImportPlan",
    "carry_out",
    "one_at_a_time",
    "plan_for",
    "plan_import",
    "read_events",
    "send",
    "undo",
    "wait_until",
]
